"""Soccer: a player for the RoboCup 2D server, a pitch of its own, and readers of its logs."""
