.PHONY: test-agents
AGENT_PACKAGES ?= @anthropic-ai/claude-code @openai/codex @github/copilot opencode-ai

# Needs Linux, npm and tmux. The agents see no network but loopback. For one: OPTIONS='-k codex'
## test-agents: Test with the real coding agents.
test-agents: $(INSTALLED)-test
	npm install --no-audit --no-fund --loglevel error --prefix .cache/agents $(AGENT_PACKAGES)
	npm ls --prefix .cache/agents
	unshare --net --map-root-user sh -c 'ip link set lo up && exec "$$@"' - \
		$(BIN)/pytest -m slow tests/real_agents $(OPTIONS)
