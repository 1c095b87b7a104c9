# The masker, for a script that searches or cuts text: sysgate gives it to a tool with "mask: true" in $SYSGATE_MASK.
# It follows src/masking/lines.ts step for step, and src/masking/awk.ts adds the rules. Run it with LC_ALL=C.
#
#   masked(line, source)  the line without its secrets. Give lines in order. Where several programs' lines are mixed, as
#                         in the journal, source says whose it is.
#   forgetBlocks()        starts a new text.
#
# Every other name starts with "_", to stay clear of the program that these functions are put before.

function masked(line, source) { return _maskedByRules(_withoutKnown(line), source) }

# $SYSGATE_KNOWN has four numbers for each secret that the gateway knows, as src/masking/fingerprints.ts makes them.
function _withoutKnown(line,  at) {
  if (!("a" in _byte)) {
    for (at = 1; at < 256; at++) _byte[sprintf("%c", at)] = at
    _knownCount = split(ENVIRON["SYSGATE_KNOWN"], _known, " ")
    for (at = 1; at < _knownCount; at += 4) _knownStart[at] = sprintf("%c%c", _known[at + 1] + 0, _known[at + 2] + 0)
  }
  # Only the start of a long line is kept, and the first secret is the longest.
  if (_knownCount && length(line) > 16384 + _known[1]) line = substr(line, 1, 16384 + _known[1])
  for (at = 1; at < _knownCount; at += 4) {
    if (index(line, _knownStart[at])) line = _withoutMatches(line, _knownStart[at], _known[at] + 0, _known[at + 3] + 0)
  }
  return line
}

function _withoutMatches(rest, start, size, wanted,  done, found, at, hash) {
  while ((found = index(rest, start)) && found + size - 1 <= length(rest)) {
    hash = 0
    for (at = found; at < found + size; at += int((size + 63) / 64)) hash = (hash * 257 + _byte[substr(rest, at, 1)]) % 1048573
    done = done (hash == wanted ? substr(rest, 1, found - 1) "[secret]" : substr(rest, 1, found))
    rest = substr(rest, hash == wanted ? found + size : found + 1)
  }
  return done rest
}

function _maskedByRules(line, source,  ending, label, result) {
  # awk copies the rest of a line for each match, so a long line is cut, before a word that may be half a secret.
  if (length(line) > 4096) {
    line = substr(line, 1, 4096)
    for (ending = 4096; ending > 3072 && substr(line, ending, 1) != " "; ) ending--
    return _maskedByRules(substr(line, 1, ending - 1), source) " [...]"
  }
  ending = sub(/\r$/, "", line) ? "\r" : ""
  if (index(line, "\033")) gsub(/\033\[[0-9;]*[mK]/, "", line)
  label = substr(line, 1, _labelLength(line))
  result = label _maskedAsInFile(substr(line, length(label) + 1), source)
  if (label == "") return result ending
  _line = result
  _low = tolower(result)
  _cued = tolower(line)
  _seekBlock(source)
  _applyRules()
  return _line ending
}

function _maskedAsInFile(line, source,  block) {
  if (line !~ /[^ \t]/) return line
  _line = line
  _low = _cued = tolower(line)
  block = _enterBlock(source)
  if (block && _isPublic[source] && line ~ /^[ \t]*[A-Za-z0-9+\/=]+$/) return line
  _seekBlock(source)
  if (block) _applyBlock(block)
  _applyRules()
  return _line
}

function _seekBlock(source) {
  if (!(source in _block)) _findBlock(source, length(_cued) > 512 ? substr(_cued, length(_cued) - 511) : _cued)
}

function forgetBlocks() { split("", _block) }

function _depth() { match(_line, /^[ \t]*(- )?/); return RLENGTH }

function _openBlock(source, block, isIndented, maxLines, isPublic) {
  _block[source] = block
  _minDepth[source] = isIndented ? _depth() + 1 : 0
  _linesLeft[source] = maxLines
  _isPublic[source] = isPublic
}

# Gives the block that holds this line, and notes whether it goes on.
function _enterBlock(source,  block) {
  if (!(source in _block)) return 0
  block = _depth() >= _minDepth[source] ? _block[source] : 0
  if (!block || --_linesLeft[source] == 0 || _closes(block)) delete _block[source]
  return block
}

# A rule goes along the line in these steps. _from is where its search goes on, and _rest is what follows the last step.
function _startRule(matchesCase) { _matchesCase = matchesCase; _from = 1 }

function _text(from, count) { return substr(_matchesCase ? _line : _low, from, count) }

# Past the start of the line, a filler keeps "^" from matching.
function _isLeft() {
  _ahead = _from == 1 ? (_matchesCase ? _line : _low) : "\001" _text(_from, 8192)
  return _from <= length(_line)
}

function _passBefore(  found, first) {
  found = _from == 1 ? RSTART : _from + RSTART - 2
  _start = found + RLENGTH
  _from = _start > _from ? _start : _from + 1
  first = found > _contextLength() ? found - _contextLength() : 1
  _context = _text(first, _start - first)
  _rest = _text(_start, 8192)
  return !_isMasked(substr(_line, _start, 10))
}

function _passValue(endMark,  value, quote, opening, closing) {
  value = substr(_line, _start, RLENGTH - endMark)
  _from = _start + length(value)
  _rest = substr(_rest, length(value) + 1)
  if (match(value, /^\$?["']/)) {
    opening = RLENGTH
    quote = substr(value, opening, 1)
    closing = length(value) > opening && substr(value, length(value)) == quote
  } else {
    closing = value ~ /[,;]$/
  }
  _start += opening
  _end = _from - closing
  _judged = substr(_line, _start, _end - _start > 512 ? 512 : _end - _start)
  return _judged != ""
}

function _hideValue() {
  if (_isHarmless(_judged)) return
  _line = substr(_line, 1, _start - 1) "[secret]" substr(_line, _end)
  _low = tolower(_line)
  _from += length("[secret]") - (_end - _start)
}
