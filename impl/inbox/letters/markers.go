package letters

import (
	"regexp"
	"strings"
)

// These match what mail programs write around a quoted mail, in the commoner languages. The functions below ask for
// several signs at once, because leaving in a line of the mail program's costs little, and cutting a person's words much.
var (
	wrote = regexp.MustCompile(`(?i)wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|` +
		`kirjoitti|napisał|pisze|napsal|írta|yazdı|написал|пишет|пише|έγραψε|كتب|כתב|写道|寫道|書きました|작성|menulis|đã viết`)
	year        = regexp.MustCompile(`(^|\D)(19|20)\d\d(\D|$)|\d/\d\d?/\d\d`)
	clockTime   = regexp.MustCompile(`\d[:.]\d\d(\D|$)`)
	bracketed   = regexp.MustCompile(`<[^<>]*@[^<>]*>`)
	dateFirst   = regexp.MustCompile(`^\d{4}[-/年]\d.*@[^<>]*>\s*:?$`)
	ruledMarker = regexp.MustCompile(
		`(?i)^\W*-{2,}.*(original|origine|forwarded|wrote|` +
			`ursprünglich|weitergeleitet|oorspronkelijk|исходное|原始邮件|元のメッセージ).*-{2,}\W*$`)

	fromHeader = regexp.MustCompile(
		`(?i)^[\s*]*(from|von|de|da|van|från|fra|od|от|від|lähettäjä|kimden|发件人|寄件者|差出人|보낸 사람)[\s*\x{a0}]*[:：]`)
	subjectHeader = regexp.MustCompile(
		`(?i)^[\s*]*(subject|betreff|objet|asunto|assunto|oggetto|onderwerp|` +
			`ämne|emne|temat|předmět|тема|aihe|konu|主题|主旨|件名|제목)[\s*\x{a0}]*[:：]`)

	deviceLine = regexp.MustCompile(
		`(?i)^\W*(sent from my |from my iphone|(sent|get|envoyé|enviado|inviato|verzonden|verstuurd|sendt|` +
			`skickat|wysłane|отправлено|von meinem|diese nachricht wurde von|gesendet|从我的|從我的|发自我的)` +
			`.*(mobile?|móvil|\bphone\b|iphone|ipad|android|galaxy|blackberry|outlook for|` +
			`für ios|airmail|from mailbox|windows|yahoo mail|proton ?mail))|^i(phone|pad)から送信`)
	ruleLine = regexp.MustCompile(`^[-_=*~#+—ᐧ\s]+$`)
)

const (
	maxAttributionLines = 5
	maxHeaderLines      = 10
	maxMarkerLength     = 400
)

// attributionEndingAt returns where a line such as "On Monday, Someone wrote:" starts, given that it
// ends at lines[end]. Mail programs wrap it freely.
func attributionEndingAt(lines []line, end int) (start int, found bool) {
	last := strings.TrimSpace(lines[end].text)
	endsInColon := strings.HasSuffix(last, ":") || strings.HasSuffix(last, "：")
	if len(last) > maxMarkerLength || (!endsInColon && !dateFirst.MatchString(last)) {
		return 0, false
	}
	quoteFollows := nextRole(lines, end+1) == quoted
	joined := ""
	for start = end; start >= 0 && end-start < maxAttributionLines; start-- {
		text := strings.TrimSpace(lines[start].text)
		insideAddress := strings.Count(joined, ">") > strings.Count(joined, "<") || strings.HasPrefix(joined, "<")
		if (start < end && !insideAddress && lines[start].role != written) || len(text) > maxMarkerLength {
			break
		}
		joined = strings.TrimSpace(text + " " + joined)
		if isDatedAttribution(joined, quoteFollows) {
			// A quoted attribution goes with its quote; only the tail of a wrapped address may start with ">".
			return start, lines[start].role == written
		}
	}
	// One with no date needs both the verb and an address.
	hasAddress := bracketed.MatchString(last) || (quoteFollows && strings.Contains(last, "@"))
	return end, lines[end].role == written && wrote.MatchString(last) && hasAddress
}

// isDatedAttribution asks for fewer signs when a quote follows the text.
func isDatedAttribution(text string, quoteFollows bool) bool {
	if dateFirst.MatchString(text) {
		return true
	}
	if !year.MatchString(text) {
		return false
	}
	hasVerb, hasAddress := wrote.MatchString(text), bracketed.MatchString(text)
	if quoteFollows {
		return hasVerb || hasAddress
	}
	return hasVerb && (hasAddress || clockTime.MatchString(text))
}

// headersStartingAt returns the last line of a block such as Outlook's "From: … Sent: … Subject: …".
func headersStartingAt(lines []line, start int) (end int, found bool) {
	if !fromHeader.MatchString(lines[start].text) {
		return 0, false
	}
	for end = start; end < len(lines) && end-start < maxHeaderLines && lines[end].role == written; end++ {
		found = found || subjectHeader.MatchString(lines[end].text)
	}
	return end - 1, found
}
