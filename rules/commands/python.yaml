# Python.
_builds: &builds {does: builds, safe: --* -v -q, operands: input}
_launcher: &launcher {does: builds, operands: command, traits: [launches]}
_add: &add {does: installs, safe: --* -D -G= -U, operands: text, when: {'#0': {does: builds}}}
_django: &django
  does: unknown
  adds:
    destroys: flush sqlflush reset_db reset_schema zero delete_* clear_* remove_stale_contenttypes drop_*
    exposes: diffsettings print_settings
  operands: task input
  offer: task

python|python3|python3.8|python3.9|python3.10|python3.11|python3.12|python3.13|python3.14|py, pypy3:
  does: builds
  safe: -m -u -B -I -E -O -s -S -q -v -b -W= -X=
  known: -i
  code: -c=
  about: --version -V
  operands: script
  when: {-m: {operands: command}}
  traits: [interactive, launches]
ipython, jupyter (console, run): {effect: risky, traits: [interactive]}
python manage.py|./manage.py, manage.py, django-admin: {<<: *django, traits: [loads-project]}
(python manage.py, manage.py, django-admin) (test, check, makemigrations, showmigrations, sqlmigrate, runserver, collectstatic, compilemessages, makemessages):
  <<: *builds
  safe: --* -v= -k= -n=
  traits: [loads-project]
(python manage.py, manage.py, django-admin) (shell, shell_plus, dbshell): {effect: risky, code: -c|--command=, traits: [interactive, database]}

pip|pip3: {about: --version -V --help}
(pip, uv pip) (list, freeze, check, tree):
  safe: -v|--verbose --format= -o|--outdated --user --exclude-editable
  operands: text
(pip, uv pip) show: {safe: -v|--verbose -f|--files, operands: text}
(pip, uv pip) (install, sync):
  does: builds
  safe: -e|--editable= -U|--upgrade -q|--quiet --no-deps --no-cache-dir --no-build-isolation --disable-pip-version-check
  loads: -r|--requirement= -c|--constraint=
  known: -t|--target= --prefix= -f|--find-links= --python=
  risky: -i|--index-url= --extra-index-url=
  safe_operands: . .[[]*]
  adds: {installs: '* -e|--editable=[!.]*', administers: --break-system-packages --user --system}
  operands: text
(pip, uv pip) uninstall: {known: -y|--yes -q, adds: {administers: --break-system-packages --system}}
pip config (set, unset), pipx (install, uninstall, upgrade, inject, ensurepath), pyenv (install, uninstall, global), uv (tool, python) (install, uninstall, upgrade), uv self update:
  administers
pipx list, pyenv (versions, version, which), uv (tool, python) (list, dir), uv python find, conda (list, info, env list): {operands: text}
uv: {safe: -q|--quiet -v --offline --no-cache --project=, chdir: --directory=, about: --version -V --help, traits: [shares-flags]}
uv (sync, lock, build, tree, export, remove, pip compile), pip-compile, pip-sync: {<<: *builds, safe: --* -o= -U -p|--python=3*}
uv add, (poetry, pdm, rye, pixi) (add, update), pipenv (install, update): *add
uv run:
  <<: *launcher
  safe:
    - --extra= --all-extras --group= --all-groups --only-group= --dev --no-dev --no-sync --frozen --locked --isolated --active --all-packages
    - -p|--python=3* --package= --no-project --env-file= -m|--module -s|--script
  adds: {installs: -w|--with= --with-requirements= --with-editable=}
uvx, uv tool run, pipx run: {does: installs, known: --from= --spec= --with= -p|--python= -q|--quiet --isolated, operands: command}
(poetry, pipenv, pdm, hatch, rye, pixi) run, (asdf, pyenv, rbenv, nvm, fnm) exec: *launcher
(conda, mamba, micromamba) run: {<<: *launcher, safe: -n|--name= --no-capture-output, known: -p|--prefix=}
(conda, mamba, micromamba) (install, create, update, env create, env update): installs
(conda, mamba, micromamba) (remove|uninstall, env remove): {adds: {destroys: --all -n|--name=}}
poetry (install, lock, build, check, sync, remove), pdm (install, sync, lock, build), pipenv (sync, lock), hatch (build, test, fmt), rye (sync, test), pixi install:
  *builds
poetry (show, env info, env list): {safe: --tree --outdated -p|--path, operands: text}
poetry config: {adds: {exposes: --list}, offer: exact}
twine upload, (poetry, uv, pdm, hatch, flit, rye, maturin) publish, maturin upload: {does: releases, rehearses: --dry-run}

pytest|py.test:
  <<: *builds
  safe: --* -v -q -x -s -l -k= -m= -n= -r= -W= -p=no:* --tb= --import-mode= --deselect=
  loads: -c= --rootdir= --cov-config=
  # The folder is emptied first.
  writes: --basetemp=
  recursive: --basetemp=
  about: --version
  traits: [loads-project, removes]
venv, virtualenv, uv venv:
  <<: *builds
  safe: --* -v -q -p|--python=3*
  recursive: --clear
  when: {--clear: {does: builds, operands: write, removes: true}}
unittest, doctest, py_compile, compileall, nose2, behave: {<<: *builds, safe: --* -v -q -b -f -k= -s= -p= -t=}
mypy, pyright, basedpyright, ty check, pyre check, pylint, flake8, pyflakes, pycodestyle, bandit, vulture, codespell, yamllint, radon:
  <<: *builds
  safe: --* -v -q -r -p= -f= -j= -d= -s
  loads: --config-file= --config= --rcfile= -c=
pip-audit: {<<: *builds, safe: --* -v -r= -f=, adds: {installs: --fix}}
black, isort, autopep8, yapf, autoflake, pyupgrade: {<<: *builds, safe: --* -q -v -i -r -l=, loads: --config=}
ruff: {about: --version --help version}
ruff (check, format): {<<: *builds, safe: --* -q -v -n -w --extend-select= --extend-ignore=, loads: --config=}
coverage (report, html, xml, json, combine, erase): {<<: *builds, safe: --* -m -i}
coverage run: {does: builds, safe: -m -a -p --branch --source=, operands: command, traits: [launches]}
tox, nox, tox (run|r, run-parallel|p): {<<: *builds, safe: --* -v -q -r -p, task: -e|-s|--session|--sessions=, traits: [loads-project]}
tox exec|e: {does: builds, safe: -v -q, task: -e=, operands: command, traits: [launches, loads-project]}
pre-commit run, prek run: {<<: *builds, safe: --* -a -v --hook-stage=}
maturin (build, develop), twine check, mkdocs (build, serve), sphinx-build, uvicorn, gunicorn, flask run, streamlit run, fastapi (dev, run):
  <<: *builds
  safe: --* -r -b= -W -q --reload --host=127.0.0.1,localhost
