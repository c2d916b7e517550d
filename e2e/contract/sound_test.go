package contract_test

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/getkin/kin-openapi/routers"
)

// soundRequest succeeds. Unless the operation has an entry in preparations, its body is the contract's first example.
func (w *world) soundRequest(route *routers.Route) request {
	r := request{route: route, token: w.OwnerToken, parameters: object{}}
	if body := route.Operation.RequestBody; body != nil {
		for r.mediaType = range body.Value.Content {
			r.body = object{}
		}
		if examples := r.bodySchema().Examples; len(examples) > 0 {
			r.body = examples[0]
		}
	}
	if prepare := preparations[route.Operation.OperationID]; prepare != nil {
		prepare(w, &r)
	}
	if _, prepared := r.parameters["id"]; !prepared {
		for prefix, create := range subjects {
			if strings.HasPrefix(route.Path, prefix) {
				r.parameters["id"] = create(w)
			}
		}
	}
	return r
}

// subjects make what the id in a path usually names.
var subjects = map[string]func(*world) string{
	"/v1/bridge/jobs/{id}":          func(w *world) string { return w.job() },
	"/v1/bridge/workflow-runs/{id}": func(w *world) string { return w.run() },
	"/v1/bridge/approvals/{id}":     (*world).approval,
	"/v1/responses/{id}":            func(w *world) string { return w.response(false) },
	"/.agent/inbox/{id}":            (*world).plainMessage,
	"/v1/inbox/messages/{id}":       (*world).plainMessage,
	"/v1/inbox/drafts/{id}":         (*world).draft,
	"/v1/inbox/precedents/{id}":     (*world).answer,
	"/v1/inbox/senders/{id}":        (*world).sender,
	"/v1/inbox/deliveries/{id}":     (*world).delivery,
}

func withAction(w *world, r *request) { r.parameters["name"] = w.action("billing", object{}) }

func withTemplate(w *world, r *request) { r.parameters["templateId"] = w.template() }

func withWorkedJob(w *world, r *request) { r.parameters["id"] = w.workedJob() }

// withEndedJob makes a job with a scratch folder, which only a profile with no workspace gives.
func withEndedJob(w *world, r *request) {
	w.hold()
	job := w.post("/v1/bridge/jobs", object{"prompt": "Wait.", "profile": "scratch"})
	r.parameters["id"] = w.after(job.Get("id").Str, "jobs", "cancel")
}

func withWorkedRun(w *world, r *request) {
	w.do(http.MethodPut, "/v1/bridge/admin/templates/shared",
		`{"id": "shared", "worktree": true, "steps": [{"id": "one", "profile": "scratch", "run": "touch made"}]}`)
	id := w.post("/v1/bridge/workflow-runs", object{"templateId": "shared", "folder": w.repository()}).Get("id").Str
	w.get("/v1/bridge/workflow-runs/" + id + "?wait=90")
	r.parameters["id"] = id
}

// withSchedule makes a new one, since a schedule whose last run has not ended starts no other.
func withSchedule(w *world, r *request) {
	id := rand.Text()
	w.do(http.MethodPut, "/v1/bridge/admin/schedules/"+id,
		object{"cron": "@yearly", "templateId": w.template(), "inputs": object{"task": "Wait."}})
	r.parameters["scheduleId"] = id
}

func withClaim(key string) func(*world, *request) {
	return func(w *world, r *request) {
		body := w.claimed()
		body[key], r.body = "Some text.", body
	}
}

func rpc(method string, params object) object {
	return object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
}

var preparations = map[string]func(*world, *request){
	"revokeTokens":   func(w *world, _ *request) { w.Token("editor", "read") },
	"setTokenBudget": func(w *world, _ *request) { w.Token("editor", "read") },
	"moveJob": func(w *world, r *request) {
		w.hold()
		r.parameters["id"], r.body = w.submit("inference", "Hello"), object{"profile": "scratch"}
	},
	"getImageProbe": func(w *world, r *request) {
		r.parameters["id"] = w.post("/v1/bridge/image-input/probes",
			`{"profile": "default", "request_id": "7f1c2a52-7f0e-4a53-9d0b-3f5f1e8c2b10"}`).Get("job_id").Str
	},
	"createSession": func(w *world, r *request) { r.body = object{"code": w.post("/v1/console/links", "").Get("code").Str} },
	"endSession": func(w *world, r *request) {
		r.token = w.post("/v1/console/sessions", object{"code": w.post("/v1/console/links", "").Get("code").Str}).
			Get("token").Str
	},

	"getModel":        func(_ *world, r *request) { r.parameters["model"] = "default" },
	"getProfileModel": func(_ *world, r *request) { r.parameters["profile"] = "default" },
	"getNativeModel":  func(_ *world, r *request) { r.parameters = object{"profile": "default", "model": "any"} },
	"cancelResponse": func(w *world, r *request) {
		w.hold()
		r.parameters["id"] = w.response(true)
	},

	"pullEncoder": func(w *world, _ *request) { w.installEncoder() },
	"createEmbeddings": func(w *world, r *request) {
		w.installEncoder()
		r.body = object{"model": "any", "input": []any{"Charged twice"}}
	},

	"getJobStats": func(_ *world, r *request) {
		r.parameters = object{"since": "2026-01-01T00:00:00Z", "step": 60, "count": 2}
	},
	"getJobInput": func(w *world, r *request) {
		w.hold()
		r.parameters["id"] = w.submit("inference", "Hello")
	},
	"createJob": func(w *world, r *request) {
		w.hold()
		r.body = object{"prompt": "Add a test."}
	},
	"mergeJobWork":           func(w *world, r *request) { r.parameters["id"] = w.branched() },
	"getWorkflowRunDiff":     withWorkedRun,
	"mergeWorkflowRunWork":   withWorkedRun,
	"keepWorkflowRunWork":    withWorkedRun,
	"discardWorkflowRunWork": withWorkedRun,
	"putSchedule":            withSchedule,
	"getSchedule":            withSchedule,
	"deleteSchedule":         withSchedule,
	"pauseSchedule":          withSchedule,
	"resumeSchedule":         withSchedule,
	"runSchedule":            withSchedule,
	"attachJob":              withWorkedJob,
	"keepJobWork":            withEndedJob,
	"discardJobWork":         withEndedJob,
	"deleteJob":              func(w *world, r *request) { r.parameters["id"] = w.job("cancel") },
	"retryJob":               func(w *world, r *request) { r.parameters["id"] = w.job("cancel") },
	"resumeJob":              func(w *world, r *request) { r.parameters["id"] = w.job("pause") },

	"getJobAudit":    withWorkedJob,
	"listJobTools":   withWorkedJob,
	"getJobTimeline": withWorkedJob,
	"getJobTool": func(w *world, r *request) {
		r.parameters = object{
			"id": w.workedJob(), "tool": w.get("/v1/bridge/jobs/" + w.workedJob() + "/tools").Get("tools.0.id").Int(),
		}
	},

	"getTemplate": withTemplate,
	"putTemplate": withTemplate,
	"deleteTemplate": func(w *world, r *request) {
		w.do(http.MethodPut, "/v1/bridge/admin/templates/spare", `{"id": "spare", "steps": [{"id": "one", "run": "true"}]}`)
		r.parameters["templateId"] = "spare"
	},
	"startWorkflowRun":  withTemplate,
	"deleteWorkflowRun": func(w *world, r *request) { r.parameters["id"] = w.run("cancel") },
	"resumeWorkflowRun": func(w *world, r *request) { r.parameters["id"] = w.run("pause") },

	"claimChannelJob":       func(w *world, r *request) { r.body = w.claimRequest() },
	"reportChannelProgress": withClaim("text"),
	"completeChannelJob":    withClaim("result"),
	"confirmChannelStop":    func(w *world, r *request) { r.body = w.claimed("cancel") },

	"sendMessage": func(w *world, _ *request) { w.action("request_quote", object{}) },
	"registerSender": func(w *world, _ *request) {
		w.do(http.MethodPut, "/v1/inbox/settings",
			`{"registration": {"enabled": true, "per_day": 100000, "per_address_per_day": 100000}}`)
	},
	"getInboxAction":    withAction,
	"putInboxAction":    withAction,
	"deleteInboxAction": withAction,
	"importInboxActions": func(_ *world, r *request) {
		r.body = "actions:\n  billing:\n    description: Invoices\n    email: a@example.com\n    examples: " +
			"[Charged twice]\n    parameters: {type: object}\n"
	},
	"importInboxExamples": func(w *world, r *request) {
		r.body = "text,action\r\n\"Charged twice\"," + w.action("billing", object{}) + "\r\n"
	},
	"getAttachment": func(w *world, r *request) {
		id := w.post("/.agent/inbox",
			`{"from": {"agent": "a"}, "subject": "A file", "attachments": [{"name": "a", "data": "aGk="}]}`).
			Get("id").Str
		r.parameters = object{"id": id, "attachment": w.get("/.agent/inbox/" + id).Get("attachments.0.id").Str}
	},
	"changeInboxMessages": func(w *world, r *request) { r.body = object{"ids": []any{w.plainMessage()}, "closed": true} },
	"unblockInboxSender": func(w *world, r *request) {
		r.parameters["id"] = w.post("/v1/inbox/senders/"+w.sender()+"/block", "").Get("sender").Str
	},
	"putInboxHook":    func(_ *world, r *request) { r.parameters["name"] = "github" },
	"deleteInboxHook": func(w *world, r *request) { w.hook(r) },
	"receiveHook": func(w *world, r *request) {
		const payload = `{"action": "opened", "issue": {"number": 1, "title": "It crashes"}}`
		mac := hmac.New(sha256.New, []byte(w.hook(r)))
		mac.Write([]byte(payload))
		r.body, r.parameters["X-Hub-Signature-256"] = payload, fmt.Sprintf("sha256=%x", mac.Sum(nil))
		r.parameters["X-GitHub-Event"], r.parameters["X-GitHub-Delivery"] = "issues", rand.Text()
	},
	"receiveInboxMail": func(w *world, r *request) { r.body = w.mail("billing@example.com") },
	"acceptInboxReply": func(w *world, r *request) {
		r.parameters["id"] = w.post("/v1/inbox/mail", w.mail("stranger@example.org")).Get("id").Str
	},

	"callMcp": func(_ *world, r *request) {
		r.parameters["tools"] = []any{"jobs", "inbox"}
		r.body = rpc("tools/call", object{"name": "list_jobs", "arguments": object{"limit": 1, "status": []any{"queued"}}})
	},
	"callA2A": func(_ *world, r *request) {
		message := object{
			"messageId": "one", "role": "ROLE_USER",
			"parts": []any{object{"text": "Charged twice"}, object{"data": object{"order": 1042}}},
		}
		r.body = rpc("SendMessage", object{"message": message, "configuration": object{"returnImmediately": true}})
	},
}
