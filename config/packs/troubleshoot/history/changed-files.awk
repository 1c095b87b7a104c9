# Words the lines of changed_files, which come newest first: the times of change and of writing in seconds, the same as
# text, type, mode and owner, path, and a link's target. most: how many lines to print.
function folderOf(path) { sub(/\/[^\/]*$/, "", path); return path }
function near(times, path) { return (path, int($1)) in times || (path, int($1) - 1) in times || (path, int($1) + 1) in times }
{
  rows[NR] = $0; changedIn[folderOf($7), int($1)] = 1
  for (folder = folderOf($7); folder != ""; folder = folderOf(folder)) changedBelow[folder, int($1)] = 1
}
END {
  for (row = 1; row <= NR && shown < most; row++) {
    $0 = rows[row]; folder = folderOf($7); wasWritten = $1 - $2 < 0.5
    # A folder changes along with a new entry, or on an overlay with anything below it. That entry has its own line.
    if ($5 == "d" && (wasWritten ? near(changedIn, $7) : near(changedBelow, $7))) continue
    if (++inFolder[folder] > 5 && folder != "/etc") { crowded[folder]++; continue }
    if ($5 == "l") what = " -> " $8
    else if (!wasWritten) what = " (" $6 "; moved here, or its mode or owner set; written " $4 ")"
    else what = $5 == "d" ? "/ (made, or an entry removed)" : " (" $6 ")"
    print $3 " " $7 what
    shown++
  }
  for (folder in crowded) if (++folders <= 2) print "and " crowded[folder] " more in " folder
  if (row <= NR) print "and up to " NR - row + 1 " earlier ones"
}
