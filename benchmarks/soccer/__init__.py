"""Soccer's figures. All but `proxy` need rcssserver on PATH."""
