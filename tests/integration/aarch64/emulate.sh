#!/bin/sh
# Usage: emulate.sh PROGRAM [ARGUMENT...]
# Death tests start argv[0] again, and this machine cannot start an aarch64 program. So argv[0] is this script, which
# then finds the program in the environment.
if [ -z "${EMULATED_PROGRAM:-}" ]; then
    export EMULATED_PROGRAM="$1"
    shift
fi
exec qemu-aarch64 -0 "$0" "$EMULATED_PROGRAM" "$@"
