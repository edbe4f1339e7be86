# Security testing of a service on this machine: probe it freely, and ask before attacking it.
rules:
  - ask: "zap({'action': 'active_scan'})"
    reason: An active scan attacks its target.
  - allow: "zap({'action': 'spider', 'target': 'http://127.0.0.1:8080/*'})"
  - allow: "http({'method': 'GET', 'url': 'http://127.0.0.1:*/*'})"
  - allow: nmap -sV 127.0.0.1
  - allow: sbom_generate()
  - allow: vulnerability_scan()
  - allow: sast_scan()
  - allow: write(reports/)

tests:
  - allow: "curl -s http://127.0.0.1:8080/health"
  - allow: "nmap -sV 127.0.0.1 > reports/ports.txt"
  - allow: "zap({'action': 'alerts'})"
  - ask: "zap({'action': 'active_scan', 'target': 'http://127.0.0.1:8080/'})"
  - ask: "curl -X DELETE http://127.0.0.1:8080/users/1"
  - ask: "http({'method': 'GET', 'url': 'http://127.0.0.1.example.com/'})"
  - ask: "nmap -sV 127.0.0.1 example.com"
  - deny: "sudo nmap -sS 127.0.0.1"
