"""Features of a position in the play, and of each legal card."""

from collections.abc import Mapping, Sequence

from brain import Percept, Value

from ..cards import HEARTS, NOTRUMP, TEN, hand_of, holding, points_in
from ..game import Game
from .position import LEFT, ME, PARTNER, RIGHT, Position
from .suits import card_features, higher, suit_features, top_tricks


def describe_cards(game: Game, moves: Mapping[str, int]) -> tuple[Percept, dict[str, Percept]]:
    play = CardPlay(game)
    options: dict[str, Percept] = {}
    for suit in range(4):
        cards = {name: card for name, card in moves.items() if card // 13 == suit}
        if cards:
            options.update(zip(cards, play.describe_suit(suit, [*cards.values()]), strict=True))
    return play.percept(len(moves)), options


class CardPlay(Position):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.mine = self.held[ME]
        self.other = self.held[PARTNER if self.declaring else self.dummy]
        self.partners = self.held[PARTNER]
        self.theirs = [
            self.hidden[suit] | self.held[LEFT][suit] | self.held[RIGHT][suit] for suit in range(4)
        ]
        self.cashable = list(map(top_tricks, self.mine, self.partners, self.theirs))
        self.entries = [self._entries(self.mine, suit) for suit in range(4)]
        self.partner_entries = [self._entries(self.partners, suit) for suit in range(4)]
        # What they can cash in each suit if it splits evenly.
        self.threats = [
            min(
                (theirs >> (mine | partners).bit_length()).bit_count(),
                (theirs.bit_count() + 1) // 2,
            )
            for mine, partners, theirs in zip(self.mine, self.partners, self.theirs, strict=True)
        ]
        self.promises = [self._promise(suit) for suit in range(4)]

    def _entries(self, hand: Sequence[int], suit: int) -> int:
        """Winners in one of our hands that the other can lead to."""
        winners = (hand[suit] >> self.theirs[suit].bit_length()).bit_count()
        return min(winners, self.mine[suit].bit_count(), self.partners[suit].bit_count())

    def _promise(self, suit: int) -> int:
        """Roughly, the tricks that a suit could give beyond those that it has on top."""
        mine, partners = self.mine[suit], self.partners[suit]
        ours = mine | partners
        rounds = max(mine.bit_count(), partners.bit_count())
        long_cards = max(rounds - (self.theirs[suit].bit_count() + 2) // 2, 0)
        return min((ours >> TEN).bit_count() + long_cards, rounds) - self.cashable[suit]

    def percept(self, choices: int) -> Percept:
        game, contract, trumps, led = self.game, self.contract, self.trumps, self.led
        target = contract.target if self.declaring else 14 - contract.target
        needed = target - game.tricks[game.turn % 2]
        percept: dict[str, Value] = {
            "phase": "play",
            "vulnerable": game.board.vulnerable(game.turn),
            "they_are_vulnerable": game.board.vulnerable(game.turn + 1),
            "points": sum(map(points_in, self.mine)),
            "doubled": contract.doubled,
            "declaring": self.declaring,
            "dummy_seat": self.dummy,
            "level": contract.level,
            "notrump": trumps == NOTRUMP,
            "trick": 14 - self.size,
            "position": len(self.trick) + 1,
            "choices": choices,
            "following": led is not None and self.mine[led] > 0,
            "tricks_needed": needed,
            "tricks_to_spare": self.size - needed,
            "cashable": sum(self.cashable),
            "cashable_over_needed": sum(self.cashable) - needed,
            "uncashable": self.size - sum(self.cashable),
            "threats": sum(self.threats),
            "entries": sum(self.entries),
            "partner_entries": sum(self.partner_entries),
            "other_points": sum(map(points_in, self.other)),
            "hidden_points": sum(map(points_in, self.hidden)),
            "high_spots": self.habits.high_spots,
            "low_spots": self.habits.low_spots,
            "standard_count": self.habits.standard_count,
            "standard_attitude": self.habits.standard_attitude,
        }
        for name, seat in (("left", LEFT), ("partner", PARTNER), ("right", RIGHT)):
            played = self.points_played(seat)
            percept[f"{name}_points_left"] = round(self.shown[seat].points) - played
        if self.size < 13:
            start = 4 * (12 - self.size)
            players, cards = game.players[start : start + 4], game.cards[start : start + 4]
            mine = cards[players.index(game.turn)]
            percept["last_leader"] = (players[0] - game.turn) % 4
            percept["last_rank_led"] = cards[0] % 13
            percept["my_last_rank"] = mine % 13
            percept["i_followed_last"] = mine // 13 == cards[0] // 13
        # The suit with most to gain says which hand should be on lead, and how soon.
        main = max(range(4), key=self.promises.__getitem__)
        percept["main_suit_promise"] = self.promises[main]
        percept["main_suit_excess"] = self.mine[main].bit_count() - self.other[main].bit_count()
        percept["main_suit_points"] = points_in(self.mine[main])
        percept["main_suit_other_points"] = points_in(self.other[main])
        if trumps != NOTRUMP:
            ours = self.mine[trumps] | self.partners[trumps]
            percept["my_trumps"] = self.mine[trumps].bit_count()
            percept["our_top_trumps"] = self.cashable[trumps]
            percept["other_trumps"] = self.other[trumps].bit_count()
            percept["hidden_trumps"] = self.hidden[trumps].bit_count()
            percept["trumps_over_ours"] = (self.theirs[trumps] >> ours.bit_length()).bit_count()
            short = min(self.mine, self.other, key=lambda hand: hand[trumps].bit_count())
            percept["short_hand_shortest"] = min(
                short[suit].bit_count() for suit in range(4) if suit != trumps
            )
        if led is not None:
            suit, rank = divmod(game.best, 13)
            live = self.mine[led] | self.partners[led] | self.theirs[led]
            percept["winner"] = self.winner
            percept["trump_led"] = led == trumps
            percept["ruffed"] = suit != led
            percept["rank_led"] = self.trick[0] % 13
            percept["place_led"] = higher(live, self.trick[0] % 13)
            percept["winning_rank"] = rank
            percept["right_rank"] = self.trick[-1] % 13 if self.trick[-1] // 13 == led else -1
            percept["hidden_over_winner"] = higher(self.hidden[suit], rank)
            percept["mine_over_winner"] = higher(self.mine[suit], rank)
            percept["other_over_winner"] = higher(self.other[suit], rank)
            percept["threats_to_winner"] = self._threats(game.best)
            percept["hidden_in_suit_led"] = self.hidden[led].bit_count()
            percept["other_in_suit_led"] = self.other[led].bit_count()
        return percept

    def _threats(self, card: int) -> int:
        """How many cards an opponent still to play could beat this one with."""
        suit, rank = divmod(card, 13)
        led = suit if self.led is None else self.led
        beaters = ruffs = 0
        for seat in self.waiting:
            if seat != PARTNER:
                if suit == led or not self.may_hold(seat, led):
                    beaters |= self.may_hold(seat, suit)
                ruffs += suit != self.trumps and self.may_ruff(seat, led)
        return higher(beaters, rank) + 3 * ruffs

    def describe_suit(self, suit: int, cards: Sequence[int]) -> list[dict[str, Value]]:
        """`cards` go from the lowest."""
        mine, other, hidden = self.mine[suit], self.other[suit], self.hidden[suit]
        table = holding(hand_of(self.trick), suit)
        dealt = mine | self.played[ME][suit]
        shared = {**suit_features(mine, other, hidden, self.declaring), **self._suit_in_deal(suit)}
        threats = [self._threats(card) for card in cards]
        winning = [card for card in cards if self.takes_lead(card)]
        safest = next((card for card in winning if threats[cards.index(card)] == threats[-1]), None)
        dummys = other if not self.declaring and self.dummy in self.waiting else 0
        over_dummy = next((card for card in winning if not dummys >> card % 13), None)
        outlooks = self._outlooks(suit, cards, table)
        described = []
        for card, threat, outlook in zip(cards, threats, outlooks, strict=True):
            rank = card % 13
            described.append(
                {
                    **shared,
                    **card_features(rank, mine, other, hidden, table, dealt, self.declaring),
                    **outlook,
                    "takes_lead": card in winning,
                    "cheaper_winners": winning.index(card) if card in winning else -1,
                    "threats_to_card": threat if card in winning else None,
                    "over_safest": None if safest is None else _between(mine, safest, card),
                    "over_dummy": _between(mine, over_dummy, card)
                    if dummys and over_dummy
                    else None,
                }
            )
        return described

    def _suit_in_deal(self, suit: int) -> Percept:
        history, length = self.history[suit], self.mine[suit].bit_count()
        dealt = length + self.played[ME][suit].bit_count()
        others = [at for at in range(4) if at not in (suit, self.trumps)]
        joint = [(self.mine[at] | self.partners[at]).bit_count() for at in range(4)]
        return {
            "trump": suit == self.trumps,
            "major": suit >= HEARTS,
            "dealt_length": dealt,
            "promise_over_others": self.promises[suit] - max(self.promises[at] for at in others),
            "odd_length": length % 2,
            "longer_than_my_others": length - max(self.mine[at].bit_count() for at in others),
            "longer_than_our_others": joint[suit] - max(joint[at] for at in others),
            "left_length": self.likely_length(LEFT, suit),
            "partner_likely_length": self.likely_length(PARTNER, suit),
            "right_length": self.likely_length(RIGHT, suit),
            "i_bid": self.shown[ME].lengths[suit],
            "left_bid": self.shown[LEFT].lengths[suit],
            "partner_bid": self.shown[PARTNER].lengths[suit],
            "right_bid": self.shown[RIGHT].lengths[suit],
            "we_may_ruff": self.may_ruff(PARTNER, suit),
            "they_may_ruff": self.may_ruff(LEFT, suit) + 2 * self.may_ruff(RIGHT, suit),
            "other_entries": sum(self.entries) - self.entries[suit],
            "other_partner_entries": sum(self.partner_entries) - self.partner_entries[suit],
            "rounds": history.leads,
            "our_leads": history.our_leads,
            "their_leads": history.leads - history.our_leads,
            "lost_rounds": history.lost_rounds,
            "first_leader": history.first_leader,
            "first_lead": history.first_lead,
            "last_led": history.last_led,
            "opening_suit": bool(self.game.cards) and self.game.cards[0] // 13 == suit,
            "my_discards": history.my_discards,
            "partner_discards": history.partner_discards,
            "their_discards": history.their_discards,
            "partner_signal": history.partner_signal,
            "my_last": history.my_last,
            "my_last_ago": history.my_last_ago,
            "partner_last": history.partner_last,
            "hidden_under_signal": None
            if history.partner_signal is None
            else (self.hidden[suit] & (1 << history.partner_signal) - 1).bit_count(),
            "last_leader_of_suit": history.last_leader,
            "we_last_led": history.we_last_led,
            "left_highest": self.played[LEFT][suit].bit_length(),
            "partner_highest": self.played[PARTNER][suit].bit_length(),
            "right_highest": self.played[RIGHT][suit].bit_length(),
            "crossings": self.entries[suit] + self.partner_entries[suit],
        }

    def _outlooks(self, suit: int, cards: Sequence[int], table: int) -> list[Percept]:
        """What each card does to the tricks that the two sides can expect in its suit."""
        rows = self._expected_tricks(suit, table)
        if rows is None:
            return [dict.fromkeys(_OUTLOOK)] * len(cards)
        after = [rows[card % 13] for card in cards]
        most, fewest = max(we for we, _ in after), min(they for _, they in after)
        we_had, they_had = rows[13]
        spare = we_had - self.cashable[suit]
        values = (
            (we_had, they_had, spare, most - we, they - fewest, we - we_had, they - they_had)
            for we, they in after
        )
        return [dict(zip(_OUTLOOK, row, strict=True)) for row in values]

    def _expected_tricks(self, suit: int, table: int) -> list[list[float]] | None:
        if len(self.unknown) != 2:  # the opening lead, with too many layouts to try
            return None
        # Here, so that only describing a card waits for numba, and reading or --help does not.
        from . import combinations

        following = self.led in (None, suit)
        table = table if following else 0
        seen = [self.held[seat][suit] | (self.played[seat][suit] & table) for seat in range(4)]
        first, second = self.unknown
        room = [0 if self.shown_out[at][suit] else self.cards_left(at) for at in self.unknown]
        expected = combinations.expected_tricks(
            (seen[0], seen[1], seen[2], seen[3]),
            self.hidden[suit],
            (first, second),
            (room[0], room[1]),
            self.hidden_cards.bit_count(),
            table,
            len(self.waiting) if following else -1,
            combinations.KNOWN,
        )
        rows: list[list[float]] = ((expected * 32).round() / 32).tolist()
        return rows


_OUTLOOK = (
    "our_suit_tricks",
    "their_suit_tricks",
    "tricks_to_develop",
    "tricks_below_best",
    "their_tricks_above_least",
    "tricks_gained",
    "their_tricks_gained",
)


def _between(mine: int, card: int, other: int) -> int:
    """How many of my cards up from one to the other: negative if it is down."""
    return higher(mine, card % 13) - higher(mine, other % 13)
