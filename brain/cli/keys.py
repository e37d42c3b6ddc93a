from pathlib import Path

import click

from brain.serving.keys import make_keys


@click.command("keys")
@click.argument("clients", nargs=-1)
@click.option("-o", "--output", type=Path, default="keys", metavar="DIR", help="The keys' folder.")
def command(clients: tuple[str, ...], output: Path) -> None:
    """Make CURVE keys: a folder for the server, and one to hand to each of CLIENTS.

    Run it again to add clients. To shut one out, delete its file in server/allowed.

    \b
    Example:
      brain keys laptop lab
      brain serve --model clone.brain --bind tcp://0.0.0.0:5555 --keys keys/server
      brain status --connect tcp://HOST:5555 --keys keys/laptop
    """
    clients = clients or ("client",)
    made = make_keys(output, clients)
    for name in dict.fromkeys(["server", *clients]):
        home = output / name
        use = "Serve with" if name == "server" else "Copy it to that client, which connects with"
        click.echo(f"{'Made' if home in made else 'Kept'} {home}. {use} --keys {home}")
