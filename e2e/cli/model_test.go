package cli_test

import (
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/e2e/fakemodel"
)

// answer is the fake model. The first word of a prompt chooses what it does.
func answer(request *fakemodel.Request) fakemodel.Reply {
	var prompt, result, earlier string
	for _, turn := range request.Turns {
		switch {
		case turn.Role == "assistant":
			earlier = turn.Text()
		case len(turn.Results) > 0:
			result = "Result: " + turn.Results[0].Text
		default:
			prompt, result = turn.Texts[len(turn.Texts)-1], ""
		}
	}
	verb, rest, _ := strings.Cut(prompt, " ")
	switch {
	case result != "":
		return fakemodel.Say(result)
	case len(request.Last().Images) > 0:
		return fakemodel.Say(fakemodel.ReadDigits(request.Last().Images[0]))
	case request.Contains("Offer a refund"):
		return fakemodel.Say("It is refunded.")
	case strings.HasPrefix(prompt, "Repeat this code: ") && request.Contains(`"required":["code"]`):
		return fakemodel.Say(fmt.Sprintf(`{"code": %q}`, strings.TrimPrefix(prompt, "Repeat this code: ")))
	case strings.HasPrefix(prompt, "Repeat the code"):
		return fakemodel.Say(earlier)
	case verb == "Call":
		return fakemodel.Use(request.Tools[0].Name, "{}")
	case verb == "Shell":
		return fakemodel.Shell(rest)
	case verb == "Escalate":
		return fakemodel.ShellOutsideSandbox(rest)
	case strings.HasPrefix(prompt, "These files come"):
		return fakemodel.Shell("cat " + strings.Split(prompt, "\n")[1])
	case verb == "Hang", strings.HasSuffix(prompt, "\nHang"): // a resumed job has its request repeated at the end
		return fakemodel.Reply{Text: []string{"Thinking", "."}, Hold: fakemodel.Forever}
	case verb == "Overflow":
		return fakemodel.Overflow()
	case strings.Contains(request.System, "Answer in French"):
		return fakemodel.Say("Vous avez dit : ", prompt)
	default:
		return fakemodel.Say("You said: ", prompt)
	}
}
