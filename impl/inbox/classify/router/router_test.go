package router_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
)

type site struct {
	Actions  []router.Action
	Messages map[string][]string
}

func smallSite(tb testing.TB) site {
	tb.Helper()
	raw, err := os.ReadFile("testdata/site.json")
	require.NoError(tb, err)
	var s site
	require.NoError(tb, json.Unmarshal(raw, &s))
	return s
}

func train(tb require.TestingT, actions []router.Action) *router.Model {
	model, err := router.Train(context.Background(), router.Lessons{Actions: actions})
	require.NoError(tb, err)
	return model
}

// guess is for a model whose encoder, if it has one, works.
func guess(m *router.Model, subject, body string) router.Guess {
	g, err := m.Classify(subject, body)
	if err != nil {
		panic(err)
	}
	return g
}

// routed is the action that a message would go to, or "" for the default address.
func routed(m *router.Model, subject, body string) string {
	if g := guess(m, subject, body); g.Confidence >= router.Cutoff {
		return g.Action
	}
	return ""
}

func TestDescriptionsAloneAreEnoughToStart(t *testing.T) {
	t.Parallel()
	s := smallSite(t)
	model := train(t, s.Actions)
	for action, subjects := range s.Messages {
		for _, subject := range subjects {
			assert.Equal(t, action, routed(model, subject, ""), subject)
		}
	}
	for _, subject := range []string{"What is the tallest mountain?", "Hello, I have a question", "12345", "", "🙂"} {
		assert.Empty(t, routed(model, subject, ""), subject)
	}
}

func TestAnExampleTeachesANewWord(t *testing.T) {
	t.Parallel()
	actions := smallSite(t).Actions
	require.Empty(t, routed(train(t, actions), "Dunning letter received", ""))
	actions[0].Examples = []string{"Why did we get a dunning notice?"}
	assert.Equal(t, "billing", routed(train(t, actions), "Dunning letter received", ""))
}

func TestAnyScriptIsRead(t *testing.T) {
	t.Parallel()
	for language, c := range map[string]struct{ billing, delivery, aboutBilling, aboutDelivery, neither string }{
		"German": {
			"Rechnungen und Erstattungen", "Lieferung und Versand", "Meine RECHNUNG ist falsch",
			"Wann wird geliefert? Die Lieferzeit ist lang", "Wie wird das Wetter?",
		},
		"French": {
			"Factures et remboursements", "Livraison et expédition", "Je veux être remboursé", "Delai d'expedition ?",
			"Quel temps fait-il ?",
		},
		"Russian": {
			"Счета, оплата и возврат денег", "Доставка заказов", "Не могу оплатить", "Когда доставят посылку?",
			"Какая завтра погода?",
		},
		"Chinese":  {"发票、付款和退款问题", "物流与快递配送", "我想申请退款", "我的快递到哪里了", "明天天气怎么样"},
		"Japanese": {"請求書と返金について", "配送と荷物の追跡", "返金をお願いします", "荷物が届きません", "明日の天気はどうですか"},
		"Korean":   {"결제 및 환불 문의", "배송 조회", "환불을 받고 싶어요", "배송이 너무 늦어요", "내일 날씨 어때요"},
		"Thai": {
			"ใบแจ้งหนี้และการคืนเงิน", "การจัดส่งพัสดุ", "ฉันต้องการขอคืนเงิน", "พัสดุยังไม่มาถึง", "พรุ่งนี้ฝนตกไหม",
		},
		"Arabic": {
			"الفواتير والدفع واسترداد المال", "الشحن والتوصيل", "أريد استرداد المال", "متى يتم توصيل طلبي", "كيف الطقس غدا",
		},
		"Hindi": {
			"बिल और भुगतान", "पार्सल की डिलीवरी", "मेरा भुगतान नहीं हुआ", "मेरा पार्सल कहाँ है", "कल मौसम कैसा रहेगा",
		},
	} {
		model := train(t, []router.Action{
			{Name: "a1", Description: c.billing}, {Name: "a2", Description: c.delivery},
		})
		assert.Equal(t, "a1", routed(model, c.aboutBilling, ""), language)
		assert.Equal(t, "a2", routed(model, c.aboutDelivery, ""), language)
		assert.Empty(t, routed(model, c.neither, ""), language)
	}
}

func TestLetterCaseAndSoftHyphensChangeNothing(t *testing.T) {
	t.Parallel()
	for learnt, typed := range map[string]string{
		"φόρος": "ΦΟΡΟΣ", "kayıt": "KAYIT", "Größe": "GRÖSSE", "Rechnung": "Rech\u00adnung",
	} {
		model := train(t, []router.Action{{Name: "a1", Description: learnt}, {Name: "a2", Description: "parcels"}})
		assert.Equal(t, guess(model, learnt, ""), guess(model, typed, ""), typed)
	}
}

const smallTalk = "We spent the summer by the lake and the children learnt to swim. The garden has never looked greener.\n"

func TestARequestIsFoundDeepInALongBody(t *testing.T) {
	t.Parallel()
	model := train(t, smallSite(t).Actions)
	padding := strings.Repeat(smallTalk, 200)
	assert.Equal(t, "billing", routed(model, "Hello", padding+"We were charged twice and need a refund. "+padding))
	assert.Empty(t, routed(model, "Hello", padding))
}

func TestAMessageThatFitsTwoActionsIsRoutedButUnsure(t *testing.T) {
	t.Parallel()
	model := train(t, smallSite(t).Actions)
	assert.GreaterOrEqual(t, guess(model, "Refund for a double payment", "").Confidence, router.Sure)
	torn := guess(model, "A bug in the invoice", "").Confidence
	assert.GreaterOrEqual(t, torn, router.Cutoff)
	assert.Less(t, torn, router.Sure)
}

func TestAnyTextGivesAConfidenceFromZeroToOne(t *testing.T) {
	t.Parallel()
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"refund", "the", "\xff", "返金"}))
	rapid.Check(t, func(t *rapid.T) {
		var actions []router.Action
		for range rapid.IntRange(0, 3).Draw(t, "actions") {
			actions = append(actions, router.Action{
				Name: text.Draw(t, "name"), Examples: rapid.SliceOfN(text, 0, 3).Draw(t, "examples"),
			})
		}
		confidence := guess(train(t, actions), text.Draw(t, "subject"), text.Draw(t, "body")).Confidence
		require.True(t, confidence >= 0 && confidence <= 1, confidence)
	})
}
