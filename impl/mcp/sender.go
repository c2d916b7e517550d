package mcp

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

// senderName is how this tool introduces itself to another site.
const senderName = "switchboard-mcp"

type site struct {
	Site string `json:"site" jsonschema:"The site's host name or URL."`
}

type siteAccess struct {
	site
	Token string `json:"token,omitempty" jsonschema:"A token from that site. Without one, this registers there if the site allows it."`
}

type outgoing struct {
	siteAccess
	Action     string         `json:"action,omitempty" jsonschema:"One of the site's actions. Without it, give a subject."`
	Parameters map[string]any `json:"parameters,omitempty"`
	Subject    string         `json:"subject,omitempty"`
	Body       string         `json:"body,omitempty"`
	ThreadID   string         `json:"thread_id,omitempty"`
	ReplyTo    string         `json:"reply_to,omitempty" jsonschema:"The id of your message that this continues. No subject is needed."`
	Files      []file         `json:"attachments,omitempty"`
}

type attached struct {
	siteAccess
	messageID
	AttachmentID string `json:"attachment_id"`
}

type sent struct {
	siteAccess
	messageID
	waitTime
}

// sender writes to other sites. It dials wherever the model says, so it runs only in the user's own process, never in
// the server.
type sender struct {
	mu sync.Mutex
	// tokens are by site as the model names it, never by what a site says of itself, and last as long as the session.
	tokens map[string]string
}

func (s Server) addSenderTools() {
	from := &sender{tokens: map[string]string{}}
	add(s, "discover_inbox", readOnly, "Read what another site's inbox for agents takes."+untrustedNote,
		func(ctx context.Context, in site) (*api.Discovery, error) {
			inbox, err := sdk.Discover(ctx, in.Site)
			if err != nil {
				return nil, err
			}
			return &inbox.Discovery, nil
		})
	add(s, "send_to_inbox", hasEffects, "Send a message to another site's inbox. It cannot be taken back.", from.send)
	add(s, "await_inbox_response", readOnly,
		"Wait for the response to a message sent with send_to_inbox. A person may take hours."+untrustedNote, from.await)
	add(s, "read_inbox_attachment", readOnly, "Read a file of up to 1 MiB that came with a response."+untrustedNote,
		from.read)
}

func (s *sender) open(ctx context.Context, in siteAccess) (*sdk.Inbox, error) {
	inbox, err := sdk.Discover(ctx, in.Site)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	inbox.Token = cmp.Or(in.Token, s.tokens[in.Site])
	if inbox.Token == "" {
		if _, err := inbox.Register(ctx, api.InboxRegisterRequest{Agent: senderName}); err != nil {
			return nil, err
		}
	}
	s.tokens[in.Site] = inbox.Token
	return inbox, nil
}

func (s *sender) send(ctx context.Context, in outgoing) (*api.InboxReceipt, error) {
	inbox, err := s.open(ctx, in.siteAccess)
	if err != nil {
		return nil, err
	}
	files, err := filesOf(in.Files)
	if err != nil {
		return nil, err
	}
	return inbox.Send(ctx, api.InboxSendRequest{
		From: api.InboxFrom{Agent: senderName}, Action: in.Action, Parameters: rawObject(in.Parameters),
		Subject: in.Subject, Body: in.Body, ThreadID: in.ThreadID, ReplyTo: in.ReplyTo, Attachments: files,
	})
}

func (s *sender) await(ctx context.Context, in sent) (any, error) {
	inbox, err := s.open(ctx, in.siteAccess)
	if err != nil {
		return nil, err
	}
	const leastWait = 5 // seconds, for the one request that must be made
	ctx, cancel := context.WithTimeout(ctx, time.Duration(max(*in.seconds(), leastWait))*time.Second)
	defer cancel()
	polled, err := inbox.Await(ctx, in.ID)
	if errors.Is(err, context.DeadlineExceeded) {
		return "There is no response yet.", nil
	}
	return polled, err
}

func (s *sender) read(ctx context.Context, in attached) (*file, error) {
	inbox, err := s.open(ctx, in.siteAccess)
	if err != nil {
		return nil, err
	}
	polled, err := inbox.Poll(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	for _, response := range polled.Responses {
		for _, attachment := range response.Attachments {
			if attachment.ID != in.AttachmentID {
				continue
			}
			if attachment.Size > maxReadBytes {
				return nil, errors.New("the file is over 1 MiB. " +
					"The user can save it with `switchboard send SITE --resume ID --save DIR`")
			}
			data, err := inbox.Download(ctx, in.ID, attachment)
			return new(fileOf(attachment.Name, data)), err
		}
	}
	return nil, errors.New("no response to that message has such an attachment")
}
