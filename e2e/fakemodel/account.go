package fakemodel

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// renewedToken is the refresh token that the vendor gives in exchange for the first.
const renewedToken = "renewed-refresh-token"

// SignIn gives a CLI a made-up subscription, whose access token expires at that time.
func (m *Model) SignIn(cli CLI, expires time.Time) {
	if cli.Worker == "codex" {
		token := codexToken(expires)
		tokens := object{"id_token": token, "access_token": token, "refresh_token": Key, "account_id": "account"}
		m.write(cli.signInFile(), encode(object{"tokens": tokens, "last_refresh": time.Now()}))
		return
	}
	m.write(cli.signInFile(), encode(object{"claudeAiOauth": object{
		"accessToken": Key, "refreshToken": Key, "expiresAt": expires.UnixMilli(),
		"scopes": []string{"user:inference", "user:profile"}, "subscriptionType": "max",
	}}))
}

func codexToken(expires time.Time) string {
	claims := object{
		"exp":                         expires.Unix(),
		"https://api.openai.com/auth": object{"chatgpt_plan_type": "plus", "chatgpt_account_id": "account"},
	}
	return "e30." + base64.RawURLEncoding.EncodeToString(encode(claims)) + "." + Key
}

func (c CLI) signInFile() string {
	if c.Worker == "codex" {
		return filepath.Join(c.Env["CODEX_HOME"], "auth.json")
	}
	return filepath.Join(c.Env["CLAUDE_CONFIG_DIR"], ".credentials.json")
}

// HasSavedRenewal reports whether the CLI has stored the refresh token that the vendor gave it.
func (c CLI) HasSavedRenewal() bool {
	saved, _ := os.ReadFile(c.signInFile())
	return bytes.Contains(saved, []byte(renewedToken))
}

// SetLimits sets what the vendor says when it is asked for the account's limits. Until then it does not say.
func (m *Model) SetLimits(quota Quota) { m.limits.Store(&quota) }

// serveAccount answers the requests that are about the account, and reports whether this was one.
func (m *Model) serveAccount(w http.ResponseWriter, r *http.Request) bool {
	out, limits := &stream{w: w}, m.limits.Load()
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/oauth/token"):
		if m.OnRenewal != nil {
			m.OnRenewal()
		}
		token := codexToken(time.Now().AddDate(0, 1, 0))
		out.json(http.StatusOK, object{
			"access_token": token, "id_token": token, "refresh_token": renewedToken, "expires_in": 86400,
			"scope": "user:inference user:profile",
		})
	case strings.HasSuffix(path, "/accounts/check") && r.TLS != nil:
		out.json(http.StatusOK, object{"accounts": []object{{
			"id": "account", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT",
		}}})
	case strings.HasSuffix(path, "/oauth/usage") && limits != nil:
		out.json(http.StatusOK, claudeUsage(*limits))
	case strings.HasSuffix(path, "/usage") && limits != nil:
		out.json(http.StatusOK, codexUsage(*limits))
	default:
		return false
	}
	return true
}

func claudeUsage(quota Quota) object {
	window := func(used float64) object { return object{"utilization": used * 100, "resets_at": quota.ResetsAt.UTC()} }
	usage := object{"five_hour": window(quota.Used), "extra_usage": object{
		"is_enabled": quota.Credit, "monthly_limit": 100, "used_credits": 1, "utilization": 1,
	}}
	if quota.Model != "" {
		usage["five_hour"], usage["seven_day_"+quota.Model] = window(0.1), window(quota.Used)
	}
	return usage
}

func codexUsage(quota Quota) object {
	limit := func(used float64) object {
		return object{"allowed": used < 1, "limit_reached": used >= 1, "primary_window": object{
			"used_percent": int(used * 100), "limit_window_seconds": 5 * 3600, "reset_after_seconds": 1,
			"reset_at": quota.ResetsAt.Unix(),
		}}
	}
	usage := object{
		"plan_type": "plus", "rate_limit": limit(quota.Used),
		"credits": object{"has_credits": quota.Credit, "unlimited": false},
	}
	if quota.Model != "" {
		usage["rate_limit"] = limit(0.1)
		usage["additional_rate_limits"] = []object{
			{"limit_name": quota.Model, "metered_feature": "codex_other", "rate_limit": limit(quota.Used)},
		}
	}
	return usage
}
