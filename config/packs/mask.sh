# Hides the secrets in its input. Other programs' text goes through it before it is searched, counted or cut.
mask() { LC_ALL=C awk "$SYSGATE_MASK"'{ print masked($0) }'; }
