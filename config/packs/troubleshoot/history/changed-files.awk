# Words the lines of changed_files, which come newest first: the times of change and of writing in seconds, the same as
# text, type, mode and owner, path, and a link's target. most: how many lines to print.
function folderOf(path) { sub(/\/[^\/]*$/, "", path); return path }
{ rows[NR] = $0; if (!(folderOf($7) in newestIn)) newestIn[folderOf($7)] = $1 }
END {
  for (row = 1; row <= NR && shown < most; row++) {
    $0 = rows[row]; folder = folderOf($7); wasWritten = $1 - $2 < 0.5
    # A folder is written whenever an entry is added, and that entry has its own line.
    if ($5 == "d" && wasWritten && $7 in newestIn && $1 - newestIn[$7] < 2) continue
    if (++inFolder[folder] > 4 && folder != "/etc") { crowded[folder]++; continue }
    if ($5 == "l") what = " -> " $8
    else if (!wasWritten) what = " (" $6 "; moved here, or its mode or owner set; written " $4 ")"
    else what = $5 == "d" ? "/ (made, or an entry removed)" : " (" $6 ")"
    print $3 " " $7 what
    shown++
  }
  for (folder in crowded) if (++folders <= 2) print "and " crowded[folder] " more in " folder
  if (row <= NR) print "and up to " NR - row + 1 " earlier ones"
}
