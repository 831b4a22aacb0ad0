# shellcheck shell=sh
# Supervises one build. Standard input is a pipe from the program that started it. However that program
# ends, the pipe closes and each `read` returns at once, so the steps below always run.
#
# MARK is a line in the environment of the build's processes, and FOLDER is the build's temporary folder.

trap '' HUP INT QUIT TERM PIPE

read -r group
# This waits for the word to end the build.
read -r _
[ -z "$group" ] || kill -s KILL -- "-$group"

# A process that has left the group, as a daemon does, still has the mark. Only Linux shows it, and
# the ids in /proc are only of use if they are the ones that this shell knows.
read -r own_id _ </proc/self/stat
# There are further rounds because a process may fork just before it is killed.
for _ in 1 2 3 4 5; do
    [ "$own_id" = $$ ] || break
    marked=$(printf '%s\0' /proc/[0-9]*/environ | xargs -0 grep -lsxzF -e "$MARK")
    [ -n "$marked" ] || break
    for file in $marked; do
        id=${file#/proc/}
        kill -s KILL "${id%/environ}"
    done
done
echo ended

# This waits until the mesh has been read.
read -r _
rm -rf -- "$FOLDER"
