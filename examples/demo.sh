#!/bin/sh
# A tour of real jobs. "make demo" runs it in a sandbox of the hosts in examples/cluster.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/hello.lsf" "$work"
cd "$work"

say() { printf '\n== %s\n' "$1"; }
show() {
	printf '$ %s\n' "$1"
	eval "$1"
}

say 'Nine hosts of four kinds, each a real agent on this machine'
show 'lshosts'

say 'A script on standard input, with #BSUB lines'
show 'bsub -K < hello.lsf'
show 'head -n 1 hello.1.out'

say 'A parallel job, placed by select and span'
show 'bsub -K -n 128 -W 120 -R "stc span[ptile=32]" -o parallel.out "echo \$LSB_MCPU_HOSTS"'
show 'head -n 1 parallel.out'

say 'An array, held so that there is time to look, and a job that depends on it'
show 'bsub -H -J "square[1-20]%5" -o /dev/null "echo \$((LSB_JOBINDEX * LSB_JOBINDEX)) > square.\$LSB_JOBINDEX"'
show "bsub -J total -w 'done(square)' -o /dev/null \"awk '{ sum += \\\$1 } END { print sum }' square.* > total\""
show 'bjobs -p 4'
show 'bresume 3'
show 'bwait -w "done(total)"'
show 'bjobs -a -A'
show 'cat total'

say 'A job that can never run is refused, where LSF would leave it pending for ever'
if show 'bsub -R "select[hc model==Gold6130]" sleep 1'; then
	exit 1
fi

say 'Now try your own: bin/basalt sandbox --conf examples/cluster'
