package messages

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
)

// relatedReach is how many messages on each side of a follow-up are searched for those that have to do with it.
const relatedReach = 100

// preceding returns the messages before a follow-up in its thread, without their content, nearest first. The one that it
// follows is among them however far back it is.
func preceding(db *gorm.DB, m models.InboxMessage) (earlier []models.InboxMessage, err error) {
	if m.Follows == "" {
		return nil, nil
	}
	err = WithoutContent(Thread(db, m)).Where("seq < ?", m.Seq).Order("seq DESC").Limit(relatedReach).Find(&earlier).Error
	if err != nil || slices.Contains(idsOf(earlier), m.Follows) {
		return earlier, err
	}
	var followed []models.InboxMessage
	err = WithoutContent(db).Find(&followed, "id = ?", m.Follows).Error
	return append(earlier, followed...), err
}

// Related returns the earlier messages with m's action that go back to the same request, without their content, nearest
// first. Several messages may follow the same one up, so Follows alone would not find them all.
func Related(db *gorm.DB, m models.InboxMessage) ([]models.InboxMessage, error) {
	earlier, err := preceding(db, m)
	requestOf := map[string]string{}
	for _, each := range slices.Backward(earlier) {
		requestOf[each.ID] = cmp.Or(requestOf[each.Follows], each.Follows, each.ID)
	}
	request := cmp.Or(requestOf[m.Follows], m.Follows)
	isApart := func(each models.InboxMessage) bool { return requestOf[each.ID] != request || each.Action != m.Action }
	return slices.DeleteFunc(earlier, isApart), err
}

// AnsweredBy returns the ids of the earlier messages that m's responses answer too.
func AnsweredBy(db *gorm.DB, m models.InboxMessage) ([]string, error) {
	earlier, err := preceding(db, m)
	return idsOf(slices.DeleteFunc(earlier, func(each models.InboxMessage) bool { return each.AnsweredIn != m.ID })), err
}

// unlink takes a follow-up that is about to be deleted out of its thread. Those that it had answered are left with no answer,
// and those that followed it up follow what it did.
func unlink(tx *models.Tx, id string) error {
	m, err := Get(WithoutContent(tx.DB), id)
	if err != nil {
		return err
	}
	answered, err := AnsweredBy(tx.DB, m)
	if err != nil {
		return err
	}
	for _, each := range answered {
		tx.Publish(topicChanged, each)
		if err := tx.Model(&models.InboxMessage{}).Where("id = ?", each).Update("answered_in", "").Error; err != nil {
			return err
		}
	}
	next := Thread(tx.DB, m).Select("seq").Where("seq > ?", m.Seq).Order("seq").Limit(relatedReach)
	return tx.Model(&models.InboxMessage{}).Where("seq IN (?) AND follows = ?", next, id).Update("follows", m.Follows).Error
}
