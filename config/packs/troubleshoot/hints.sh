# A hint is a line such as: Next: PortOwner {"port":80}

# call TOOL NAME TEXT
call() { local text=${3//\\/\\\\}; printf '%s {"%s":"%s"}' "$1" "$2" "${text//\"/\\\"}"; }

# Gives each hint in its input the name under which its tool is served, and the host that it is about.
addressed() {
  awk '/^ *Next: [A-Za-z]+ [{]/ {
    sub(/ [{]/, ENVIRON["SYSGATE_TOOL_SUFFIX"] " {")
    if (ENVIRON["SYSGATE_HOST"] != "") sub(/[}]$/, ($0 ~ /[{][}]$/ ? "" : ",") "\"host\":\"" ENVIRON["SYSGATE_HOST"] "\"}")
  } { print }'
}
