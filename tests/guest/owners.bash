# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For tests in which the module counts, and so does BPF in a daemon at $DIR.

CGROUPS=/sys/fs/cgroup

# in_cgroup PATH COMMAND...: makes the cgroup if need be.
in_cgroup() {
	mkdir -p "$CGROUPS$1"
	(echo "$BASHPID" >"$CGROUPS$1/cgroup.procs" && "${@:2}")
}

remove_cgroups() {
	find "$CGROUPS" -depth -mindepth 1 -type d -exec rmdir {} +
}

# Reading as nobody has the daemon bring its files up to date.
await_reading() {
	as_nobody tracevet errors --save >/dev/null
}

# rows_by VIEW FROM [JQ_FILTER] [OPTION]...: applies the filter to the rows of lost records.
rows_by() {
	tracevet errors --by "$1" --from "$2" --json "${@:4}" |
		jq -c '[.counters[] | select(.name == "lost_records")] | '"${3:-.}"
}

# adds_up FOLDER: each counter has the same sum in all five files.
adds_up() {
	local recorders=$1/.recorders.private

	[ -e "$recorders" ] || recorders=$1/recorders
	awk '/^domain=/ { name = $1 " " $2; names[name]; sub(/.* count=/, ""); sum[FILENAME, name] += $1 }
		END {
			for (name in names)
				for (i = 2; i < ARGC; i++)
					if (sum[ARGV[i], name] + 0 != sum[ARGV[1], name] + 0) {
						print name, sum[ARGV[i], name], "in", ARGV[i], "and not", sum[ARGV[1], name]
						wrong = 1
					}
			exit wrong
		}' "$1"/{errors,programs,users,cgroups} "$recorders"
}

# survives_churn JOBS: nobody's one loss comes before that many of root's.
survives_churn() {
	local seen own from before view

	tracevet errors --save >before
	before=$(total lost_records)
	own=$(in_cgroup /modest as_nobody lose ring)
	seen=$(churn "$1")
	above "${seen#*=}" $(($1 - 1))
	await_reading
	for from in "$DEBUGFS" "$DIR"; do
		equal "$(total lost_records "$from/errors")" $((before + ${own#*=} + ${seen#*=}))
		adds_up "$from"
		equal "$(total lost_records "$from/cgroups" cgroup=/modest)" "${own#*=}"
		above "$(total lost_records "$from/programs" "program=job$1")" 0
		above "$(total lost_records "$from/programs" program=other)" 0
		equal "$(total lost_records "$from/users" uid=other)" 0
		equal "$(grep -c ' program=.* first=' "$from/programs")" 2048
		equal "$(rows_by recorder "$from" "[map(select(.cgroup == \"/modest\") | .count),
			(map(select(.pid and .cgroup == \"/churn/\" + .program[3:]) | .program[3:] | tonumber |
				select(. > $1 - 1024)) | length)]")" "[[${own#*=}],1024]"
	done
	for view in program user cgroup recorder; do
		equal "$(rows_by $view "$DEBUGFS" 'map(.count) | add' --since before)" $((${own#*=} + ${seen#*=}))
	done
}
