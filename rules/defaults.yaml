# The denies come after the user's rules and before grants, and the allows last of all. Ids are stable. No rule here holds a regex.
rules:
  - id: rm-rf
    reason: Forced recursive removal cannot be undone.
    deny:
      - "exec({'command': 'rm -rf *'})"
  - id: privilege
    reason: It runs as another user.
    deny:
      - "exec({'command': 'sudo *'})"
      - "exec({'command': 'su *'})"
      - "exec({'command': 'doas *'})"
      - "exec({'command': 'pkexec *'})"
  - id: mkfs
    reason: It erases a file system.
    deny:
      - "exec({'command': 'mkfs*'})"
  - id: shred
    reason: It destroys files for good.
    deny:
      - "exec({'command': 'shred *'})"
  - id: team-exec
    reason: The team audience gets no shell.
    audience: team
    deny:
      - "exec({})"
  - id: public-exec
    reason: The public audience gets no shell.
    audience: public
    deny:
      - "exec({})"
  - id: read
    allow:
      - "read({})"
  - id: search
    allow:
      - "search({})"
  - id: read-only
    allow:
      - "exec({'@effect': 'read-only'})"
  - id: process-status
    allow:
      - "process({'action': 'list'})"
      - "process({'action': 'poll'})"
      - "process({'action': 'log'})"
  - id: zap-status
    allow:
      - "zap({'action': 'status'})"
      - "zap({'action': 'spider_status'})"
      - "zap({'action': 'active_scan_status'})"
      - "zap({'action': 'alerts'})"
  - id: lookup
    allow:
      - "skill_lookup({})"
      - "recall({})"
      - "ledger({})"
      - "report({})"
  - id: bookkeeping
    allow:
      - "agent({})"
      - "TodoWrite({})"
      - "TodoRead({})"
      - "TaskCreate({})"
      - "TaskGet({})"
      - "TaskList({})"
      - "TaskUpdate({})"
      - "TaskOutput({})"
      - "BashOutput({})"
      - "ToolSearch({})"
      - "update_plan({})"
      - "write_todos({})"
      - "update_topic({})"
      - "report_intent({})"
      - "TaskStop({})"
      - "ListAgents({})"
      - "CronList({})"
      - "ReportFindings({})"
      - "StructuredOutput({})"
      - "clocksleep({})"
      - "clockcurr_time({})"
      - "collaborationspawn_agent({})"
      - "collaborationwait_agent({})"
      - "collaborationlist_agents({})"
      - "collaborationinterrupt_agent({})"
      - "list_mcp_resources({})"
      - "list_mcp_resource_templates({})"
      - "list_agent_models({})"
      - "invoke_agent({})"
      - "list_background_processes({})"
      - "read_background_output({})"
      - "complete_task({})"
      - "get_internal_docs({})"
      - "list_bash({})"
      - "read_bash({})"
      - "stop_bash({})"
      - "read_agent({})"
      - "list_agents({})"
      - "task_complete({})"
      - "fetch_copilot_cli_documentation({})"
