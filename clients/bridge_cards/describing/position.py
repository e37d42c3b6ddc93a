"""What the player knows during the play. Seats here count clockwise from the hand to play."""

from dataclasses import dataclass

from ..cards import NOTRUMP, QUEEN, TEN, WHOLE_DECK, holding, holdings, points_in
from ..game import Game, beats
from .meanings import Shown, read_auction

ME, LEFT, PARTNER, RIGHT = range(4)


@dataclass(slots=True)
class SuitHistory:
    leads: int = 0
    our_leads: int = 0
    first_leader: int | None = None
    first_lead: int | None = None
    """The rank of the card that was first led."""
    last_led: int | None = None
    """How many tricks ago."""
    lost_rounds: int = 0
    my_discards: int = 0
    partner_discards: int = 0
    their_discards: int = 0
    partner_signal: int | None = None
    """The rank of partner's first card in the suit, unless it was a lead."""
    my_last: int | None = None
    my_last_ago: int | None = None
    partner_last: int | None = None
    last_leader: int | None = None
    we_last_led: int | None = None
    """How many of our side's leads ago."""


@dataclass(slots=True)
class Habits:
    """How this hand has chosen among small cards, which hints at its owner's signals."""

    high_spots: int = 0
    low_spots: int = 0
    standard_count: int = 0
    """First cards on their leads that were high from an even number, less those that were not."""
    standard_attitude: int = 0
    """Likewise on partner's leads and in discards, for high with an honour."""


class Position:
    def __init__(self, game: Game) -> None:
        assert game.contract is not None
        self.game, self.contract = game, game.contract
        turn = game.turn
        self.trumps = game.contract.strain
        self.dummy = (game.contract.dummy - turn) % 4
        self.declaring = self.dummy in (ME, PARTNER)
        self.trick = game.trick
        self.led = self.trick[0] // 13 if self.trick else None
        self.winner = (game.winner - turn) % 4 if self.trick else None
        self.waiting = range(1, 4 - len(self.trick))  # the seats still to play to this trick
        hands = [game.hand((turn + seat) % 4) for seat in range(4)]
        self.held = [holdings(hand) for hand in hands]
        self.hidden_cards = WHOLE_DECK & ~sum(hands) & ~game.gone
        self.hidden = holdings(self.hidden_cards)
        self.unknown = [seat for seat in range(4) if not game.board.hands[(turn + seat) % 4]]
        self.size = hands[ME].bit_count()

        players = read_auction(tuple(game.calls)).players
        start = turn - game.board.dealer - len(game.calls)
        self.shown: list[Shown] = [players[(start + seat) % 4] for seat in range(4)]

        self.played = [[0] * 4 for _ in range(4)]  # holdings, by seat and suit
        self.shown_out = [[False] * 4 for _ in range(4)]
        self.history = [SuitHistory() for _ in range(4)]
        self.habits = Habits()
        self._our_leads_to_come = sum((seat - turn) % 2 == 0 for seat in game.players[::4])
        for start in range(0, len(game.cards), 4):
            self._note_trick(start)

    def _note_trick(self, start: int) -> None:
        game = self.game
        cards = game.cards[start : start + 4]
        leader, led = (game.players[start] - game.turn) % 4, cards[0] // 13
        about = self.history[led]
        if about.first_leader is None:
            about.first_leader, about.first_lead = leader, cards[0] % 13
        ago = len(game.cards) // 4 - start // 4
        self._our_leads_to_come -= leader % 2 == 0
        if len(cards) == 4:
            about.last_leader = leader
            if leader % 2 == 0:
                about.we_last_led = self._our_leads_to_come
            winner = game.players[start + 4] if start + 4 < len(game.cards) else game.turn
            about.leads += 1
            about.our_leads += leader % 2 == 0
            about.lost_rounds += (winner - game.turn) % 2
            about.last_led = ago
        for place, card in enumerate(cards):
            seat, (suit, rank) = (leader + place) % 4, divmod(card, 13)
            about = self.history[suit]
            if seat == ME:
                about.my_last, about.my_last_ago = rank, ago
                if place and rank < TEN:
                    self._note_spot(suit, rank, gives_count=suit == led and leader != PARTNER)
            elif seat == PARTNER:
                about.partner_last = rank
                if place and not self.played[seat][suit]:
                    about.partner_signal = rank
            self.played[seat][suit] |= 1 << rank
            if suit != led:
                self.shown_out[seat][led] = True
                about.my_discards += seat == ME
                about.partner_discards += seat == PARTNER
                about.their_discards += seat % 2

    def _note_spot(self, suit: int, rank: int, *, gives_count: bool) -> None:
        played = self.played[ME][suit]
        held = holding(self.game.board.hands[self.game.turn], suit) & ~played
        if (held & (1 << TEN) - 1).bit_count() < 2:
            return
        habits, high = self.habits, held & (1 << rank) - 1 > 0
        habits.high_spots += high
        habits.low_spots += not high
        if not played and gives_count:
            habits.standard_count += 1 if high == (held.bit_count() % 2 == 0) else -1
        elif not played:
            habits.standard_attitude += 1 if high == (held >> QUEEN > 0) else -1

    def cards_left(self, seat: int) -> int:
        return self.size - (seat > len(self.waiting))

    def may_hold(self, seat: int, suit: int) -> int:
        """A visible holding, or all the hidden cards that this seat could have."""
        if seat not in self.unknown:
            return self.held[seat][suit]
        return 0 if self.shown_out[seat][suit] else self.hidden[suit]

    def likely_length(self, seat: int, suit: int) -> float:
        """Exact if visible; else the hidden cards shared out, after what the auction promised."""
        if seat not in self.unknown or self.shown_out[seat][suit]:
            return self.held[seat][suit].bit_count()
        owed = {
            at: max(self.shown[at].lengths[suit] - self.played[at][suit].bit_count(), 0)
            for at in self.unknown
            if not self.shown_out[at][suit]
        }
        count = self.hidden[suit].bit_count()
        rest = count - sum(owed.values())
        share = rest / len(owed) * (0.5 if owed[seat] > 2 else 1)
        return max(min(round(2 * (owed[seat] + share)) / 2, count), 0)

    def may_ruff(self, seat: int, suit: int) -> bool:
        """Whether a seat is known to be out of a side suit, and may have a trump."""
        if self.trumps in (NOTRUMP, suit):
            return False
        return not self.may_hold(seat, suit) and self.may_hold(seat, self.trumps) > 0

    def takes_lead(self, card: int) -> bool:
        return not self.trick or beats(card, self.game.best, self.trumps)

    def points_played(self, seat: int) -> int:
        return sum(map(points_in, self.played[seat]))
