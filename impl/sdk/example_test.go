package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

// The examples need a server, so they have no Output comments. TestExamples runs each against a real one.

func ExampleNew() {
	client, err := sdk.New(os.Getenv("SWITCHBOARD_URL"), sdk.WithToken(os.Getenv("SWITCHBOARD_TOKEN")))
	if err != nil {
		log.Panic(err)
	}
	completed, err := client.CreateChatCompletionWithResponse(context.Background(), nil, api.ChatRequest{
		Model:    "bridge/default",
		Messages: []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, "Name three rivers.")},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(*completed.JSON200.Choices[0].Message.Content)
}

func ExampleError() {
	client, err := sdk.Find("")
	if err != nil {
		log.Panic(err)
	}
	_, err = client.GetModelWithResponse(context.Background(), "no-such-model")
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		fmt.Println(refusal.Status, refusal.Code)
	}
}

func ExampleClient_StreamChat() {
	client, err := sdk.Find("")
	if err != nil {
		log.Panic(err)
	}
	request := api.ChatRequest{
		Model: "bridge/default", Messages: []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, "Name three rivers.")},
	}
	for chunk, err := range client.StreamChat(context.Background(), request) {
		if err != nil {
			log.Panic(err)
		}
		for _, choice := range chunk.Choices {
			if choice.Delta.Content != nil {
				fmt.Print(*choice.Delta.Content)
			}
		}
	}
}

func ExampleClient_AwaitJob() {
	ctx := context.Background()
	client, err := sdk.Find("")
	if err != nil {
		log.Panic(err)
	}
	started, err := client.CreateChatCompletionWithResponse(ctx, nil, api.ChatRequest{
		Model:    "bridge/default",
		Messages: []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, "Add a test for the date parser.")},
		Bridge:   api.BridgeOptions{Execution: api.ExecutionAgent, Background: true},
	})
	if err != nil {
		log.Panic(err)
	}
	result, err := client.AwaitJob(ctx, started.JSON202.ID)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Status)
}

func ExampleClient_Events() {
	client, err := sdk.Find("")
	if err != nil {
		log.Panic(err)
	}
	for event, err := range client.Events(context.Background(), 0) {
		if err != nil {
			log.Panic(err)
		}
		if fmt.Println(event.Type); event.Type == "job.succeeded" {
			break
		}
	}
}

func ExampleDiscover() {
	ctx := context.Background()
	inbox, err := sdk.Discover(ctx, os.Getenv("SITE"))
	if err != nil {
		log.Panic(err)
	}
	inbox.Token = os.Getenv("SITE_TOKEN")
	receipt, err := inbox.Send(ctx, api.InboxSendRequest{
		From: api.InboxFrom{Agent: "shop-assistant"}, Subject: "Charged twice",
	})
	if err != nil {
		log.Panic(err)
	}
	state, err := inbox.Await(ctx, receipt.ID)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(*state.Response.Body)
}

func ExampleVerifyCallback() {
	answers := make(chan api.InboxCallback, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		callback, err := sdk.VerifyCallback(r, os.Getenv("SITE_WEBHOOK_SECRET"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		answers <- callback
	}))
	defer receiver.Close()

	inbox, err := sdk.Discover(context.Background(), os.Getenv("SITE"))
	if err != nil {
		log.Panic(err)
	}
	inbox.Token = os.Getenv("SITE_TOKEN")
	from := api.InboxFrom{Agent: "shop-assistant", CallbackURL: receiver.URL} // a real inbox needs a public address
	if _, err := inbox.Send(context.Background(), api.InboxSendRequest{From: from, Subject: "Charged twice"}); err != nil {
		log.Panic(err)
	}
	fmt.Println(*(<-answers).Body)
}
