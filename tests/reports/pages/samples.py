from brain import Action, Episode, Situation, Step

SCRIPT = "</script><script>intruded = true</script><!--"
IMAGE = '"><img src=x onerror="intruded = true">'


def corridor(length=20, name="", slips=()):
    """An expert that waits at every fourth place, but for its slips."""
    steps = [
        Step(Situation({"place": n % 4}), Action("go" if n % 4 or n in slips else "wait"))
        for n in range(length)
    ]
    return Episode(steps, name)


def hostile(name):
    """An episode in which every name and text would be markup or a formula, if it could."""
    steps = [
        Step(Situation({SCRIPT: value}), Action(action), tags={IMAGE: SCRIPT})
        for value, action in [(IMAGE, "=1+1"), (SCRIPT, SCRIPT)] * 10
    ]
    return Episode(steps, name, {"client": SCRIPT, IMAGE: SCRIPT})
