# What the gate knows about tools. `tools:` in a user's file adds to this, in the same form.
exec:
  aliases: [Bash, Monitor, PowerShell, Shell, shell_execute, shell_command, run_shell_command, exec_command,
            execute_command, local_shell, run_command, run_terminal_cmd, run_in_terminal, Execute]
  fields:
    command: {kind: shell, aliases: [cmd, argv]}
    workdir: {kind: workdir, aliases: [dir_path, cwd, directory, working_directory, WorkingDirectory]}
    env: {kind: env}
    shell: {kind: dialect}
read:
  aliases: [file_read, read_file, view, view_image, list_directory, NotebookRead, LS, list_dir]
  fields:
    path: {kind: path, aliases: [file_path, filePath, dir_path, absolute_path, notebook_path, target_file, paths]}
write:
  aliases: [edit, MultiEdit, NotebookEdit, file_write, file_edit, write_file, edit_file, replace, create, delete,
            apply_patch, ApplyPatch, create_file, create_directory, replace_string_in_file, insert_edit_into_file,
            multi_replace_string_in_file, edit_notebook_file]
  fields:
    path: {kind: path, aliases: [file_path, filePath, dirPath, absolute_path, notebook_path, target_file, paths,
                                 replacements.filePath]}
    patch: {kind: patch, aliases: [command, input, patchText]}
search:
  aliases: [Glob, Grep, rg, grep_search, file_search, search_file_content, read_many_files]
  fields:
    path: {kind: search-path, aliases: [dir_path, file_path, paths], default: .}
    pattern: {kind: search-glob}
    glob: {kind: search-glob, aliases: [include, include_pattern, includePattern]}
http:
  implies:
    WebFetch: {method: GET}
    web_fetch: {method: GET}
    FetchUrl: {method: GET}
    fetch_webpage: {method: GET}
    open_browser_page: {method: GET}
    open_simple_browser: {method: GET}
  fields:
    method: {kind: method}
    url: {kind: url, aliases: [uri, urls]}
    prompt: {kind: urls-in-text}
# These run a line in a terminal or a task of VS Code's, so they meet the denies and asks for `exec`, and not its allows.
send_to_terminal:
  fields:
    command: {kind: shell}
create_and_run_task:
  fields:
    command: {kind: shell, aliases: [task.command]}
    args: {kind: arguments, aliases: [task.args]}
    workdir: {kind: workdir, aliases: [workspaceFolder]}
web_search:
  aliases: [WebSearch, google_web_search]
  volatile: [query]
  prose: true
process:
  breadth: [action]
zap:
  breadth: [action]
agent:
  aliases: [Task]
  prose: true
skill:
  aliases: [activate_skill]
  fields:
    skill: {aliases: [name]}
  breadth: [skill]
structuredoutput:
  prose: true
reportfindings:
  prose: true
