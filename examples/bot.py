"""A chat bot for `callgate inbox --json`. The terminal stands in for the chat.

For a real one, replace `post` and `messages` with your chat's API, and take messages only from people who may approve.
Commands: `allow 7`, `deny 7 some reason`, `save 7 1 repo`.
"""

import getpass
import json
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator


def post(text: str) -> None:
    print(text, flush=True)


def messages() -> Iterator[tuple[str, str]]:
    """Each message, with its sender."""
    return ((line, getpass.getuser()) for line in sys.stdin)


def relay(events: Iterable[str]) -> None:
    for event in map(json.loads, events):
        if event["event"] == "ask":
            offers = "".join(f"\n  {number}: {offer['label']}" for number, offer in enumerate(event["offers"], 1))
            # A call is a model's text, so it is shown escaped.
            post(f"[{event['id']}] {event['host']} in {event['cwd']!a} asks to run {event['call']!a}{offers}")
        else:
            post(" ".join(str(value) for value in event.values() if value))


def parse(text: str) -> dict[str, object] | None:
    match text.split():
        case ["allow", call]:
            return {"id": call, "answer": "allow"}
        case ["deny", call, *reason]:
            return {"id": call, "answer": "deny", "message": " ".join(reason)}
        case ["save", call, offer, scope] if offer.isdecimal():
            return {"id": call, "answer": "save", "offer": int(offer), "scope": scope}
    return None


def main() -> None:
    inbox = subprocess.Popen(["callgate", "inbox", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    threading.Thread(target=relay, args=[inbox.stdout], daemon=True).start()
    for text, sender in messages():
        if answer := parse(text):
            print(json.dumps({**answer, "by": sender}), file=inbox.stdin, flush=True)
        else:
            post("say: allow ID, deny ID [REASON], or save ID OFFER SCOPE")
    inbox.terminate()


if __name__ == "__main__":
    main()
