#!/usr/bin/env bash
# Each parameter arrives in a variable named _MCP_VAR_<name>.
set -u

# realpath makes the name absolute, so that find cannot read it as an option or operator.
folder=$(realpath -- "$_MCP_VAR_folder") || exit
find "$folder" -xdev -type f -printf '%s %P\n' | sort -rn | head -n "$_MCP_VAR_count"
