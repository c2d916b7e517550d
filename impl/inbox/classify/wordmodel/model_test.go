package wordmodel_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
)

type site struct {
	Actions  []wordmodel.Action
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

func offTopic(tb testing.TB) []string {
	tb.Helper()
	raw, err := os.ReadFile("testdata/off-topic.txt")
	require.NoError(tb, err)
	return strings.Split(strings.TrimSpace(string(raw)), "\n")[1:]
}

// routed is the action that a message would go to, or "" for the default address.
func routed(m *wordmodel.Model, subject, body string) string {
	if guess := m.Classify(subject, body); guess.Confidence >= wordmodel.Cutoff {
		return guess.Action
	}
	return ""
}

func TestDescriptionsAloneAreEnoughToStart(t *testing.T) {
	t.Parallel()
	s := smallSite(t)
	model := wordmodel.Train(s.Actions)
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
	require.Empty(t, routed(wordmodel.Train(actions), "Dunning letter received", ""))
	actions[0].Examples = []string{"Why did we get a dunning notice?"}
	assert.Equal(t, "billing", routed(wordmodel.Train(actions), "Dunning letter received", ""))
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
		model := wordmodel.Train([]wordmodel.Action{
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
		model := wordmodel.Train([]wordmodel.Action{{Name: "a1", Description: learnt}, {Name: "a2", Description: "parcels"}})
		assert.Equal(t, model.Classify(learnt, ""), model.Classify(typed, ""), typed)
	}
}

const smallTalk = "We spent the summer by the lake and the children learnt to swim. The garden has never looked greener.\n"

func TestARequestIsFoundDeepInALongBody(t *testing.T) {
	t.Parallel()
	model := wordmodel.Train(smallSite(t).Actions)
	padding := strings.Repeat(smallTalk, 200)
	assert.Equal(t, "billing", routed(model, "Hello", padding+"We were charged twice and need a refund. "+padding))
	assert.Empty(t, routed(model, "Hello", padding))
}

func TestAMessageThatFitsTwoActionsIsRoutedButUnsure(t *testing.T) {
	t.Parallel()
	model := wordmodel.Train(smallSite(t).Actions)
	assert.GreaterOrEqual(t, model.Classify("Refund for a double payment", "").Confidence, wordmodel.Sure)
	torn := model.Classify("A bug in the invoice", "").Confidence
	assert.GreaterOrEqual(t, torn, wordmodel.Cutoff)
	assert.Less(t, torn, wordmodel.Sure)
}

func TestAnyTextGivesAConfidenceFromZeroToOne(t *testing.T) {
	t.Parallel()
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"refund", "the", "\xff", "返金"}))
	rapid.Check(t, func(t *rapid.T) {
		var actions []wordmodel.Action
		for range rapid.IntRange(0, 3).Draw(t, "actions") {
			actions = append(actions, wordmodel.Action{
				Name: text.Draw(t, "name"), Examples: rapid.SliceOfN(text, 0, 3).Draw(t, "examples"),
			})
		}
		confidence := wordmodel.Train(actions).Classify(text.Draw(t, "subject"), text.Draw(t, "body")).Confidence
		require.True(t, confidence >= 0 && confidence <= 1, confidence)
	})
}

func BenchmarkLongestBody(b *testing.B) {
	model := wordmodel.Train(smallSite(b).Actions)
	body := strings.Repeat(smallTalk, 50_000/len(smallTalk))
	for b.Loop() {
		model.Classify("Hello", body)
	}
}
