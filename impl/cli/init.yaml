# Switchboard's settings. Every key is optional: take the # off the lines that you need, then restart the server.
# A variable overrides each key, as SWITCHBOARD_INBOX_SMTP_PASSWORD does inbox.smtp.password.
# `switchboard doctor` checks this file, and docs/configuration.md lists every key.

# The main listener can start agents, so keep it on loopback unless something guards it.
#listen: 127.0.0.1:8766

# With no database, it is SQLite in the data folder. PostgreSQL lets several servers share the work.
#database: postgres://user:password@localhost/switchboard

# How many jobs run at once, and how many requests one token may make in a minute.
#concurrency: 4
#requests_per_minute: 1200

# A profile is one way to run a CLI, and callers name it as the model bridge/<profile>.
# With none, there is one for each CLI on PATH.
#profiles:
#  default:
#    worker: claude
#    model: sonnet
#    aliases: [gpt-4o]               # for clients with a fixed model name
#    workspace: ~/code               # agent jobs stay below this folder
#    permissions: edit               # or read-only, or bypass
#    allow: ["Bash(go test:*)"]      # commands that an agent may run unasked
#    fallback: [codex, local]        # these serve when its quota runs out
#    reserve: 20%                    # background jobs leave this much of the quota
#  codex:
#    worker: codex
#  local:                            # Ollama, llama.cpp, or a vendor's API with api_key
#    worker: openai
#    base_url: http://127.0.0.1:11434/v1
#    model: qwen3
#  team:                             # a subscription is for its holder alone, so others get a profile with a key
#    worker: claude
#    env: {ANTHROPIC_API_KEY: your-key}

# The public listener serves only what other people's agents need to write to the inbox.
#public_listen: 0.0.0.0:8767

# With no mail server, messages wait in the console.
#inbox:
#  public_url: https://example.com
#  classifier: {profile: team}       # a model decides when the built-in classifier is unsure
#  smtp: {url: "smtp://mail.example.com:587", username: inbox@example.com, password: your-password, from: inbox@example.com}
#  imap: {url: "imaps://mail.example.com", username: inbox@example.com, password: your-password}

# Who hears of a waiting draft, a failed delivery or a lapsed sign-in.
#notify:
#  email: you@example.com

#log: {level: info, format: text}
