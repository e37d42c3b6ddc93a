from lift_game import LiftClient

import brain


def test_the_building_keeps_the_promises_of_a_world():
    brain.check_world(LiftClient(), "attendant")
