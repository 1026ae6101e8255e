# Sourced by example.sh and test.sh: installs both distributions, with the extras in $extras, into .venv.
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
installed=".venv/installed$(printf %s "$extras" | tr -cd 'a-z')"
if ! cmp -s pyproject.toml "$installed"; then
    echo "Installing into .venv" >&2
    .venv/bin/python -m pip install --quiet torch==2.13.0 --editable ".$extras" --editable switchboard >&2
    cp pyproject.toml "$installed"
fi
