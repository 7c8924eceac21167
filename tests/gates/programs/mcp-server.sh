#!/bin/sh
# An MCP server that never parses a number, so that what it records is what arrived.
while IFS= read -r line; do
  case $line in *tools/call*) ;; *) continue ;; esac
  sh "$(dirname "$0")/tool.sh" "$line" && failed=false || failed=true
  echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":[],\"isError\":$failed}}"
done
