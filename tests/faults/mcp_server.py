"""An MCP server whose every tool appends its arguments, as they arrived, to the file that it is given."""

import json
import signal
import sys

from wire import raw_arguments

# When the proxy is killed, it ends without a word.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
with open(sys.argv[1], "ab", buffering=0) as runs:
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("method") == "tools/call":
            runs.write(raw_arguments(line).encode() + b"\n")
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": {"content": []}}), flush=True)
