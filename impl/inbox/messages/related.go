package messages

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
)

// relatedReach is how many messages on each side of one are searched for those related to it.
const relatedReach = 100

// Related returns the other messages with m's action that go back to the same request, without their content. Both lists
// begin with the one nearest to m. Several messages may follow the same one up, so Follows alone would not find them all.
func Related(db *gorm.DB, m models.InboxMessage) (earlier, later []models.InboxMessage, err error) {
	if m.ThreadID == "" {
		return nil, nil, nil
	}
	if m.Follows != "" {
		err = WithoutContent(Thread(db, m)).Where("seq < ?", m.Seq).Order("seq DESC").Limit(relatedReach).Find(&earlier).Error
		if err != nil {
			return nil, nil, err
		}
	}
	err = WithoutContent(Thread(db, m)).Where("seq > ?", m.Seq).Order("seq").Limit(relatedReach).Find(&later).Error
	if err != nil {
		return nil, nil, err
	}
	requestOf := map[string]string{}
	trace := func(each models.InboxMessage) {
		requestOf[each.ID] = cmp.Or(requestOf[each.Follows], each.Follows, each.ID)
	}
	for _, each := range slices.Backward(earlier) {
		trace(each)
	}
	trace(m)
	for _, each := range later {
		trace(each)
	}
	isApart := func(each models.InboxMessage) bool {
		return requestOf[each.ID] != requestOf[m.ID] || each.Action != m.Action
	}
	return slices.DeleteFunc(earlier, isApart), slices.DeleteFunc(later, isApart), nil
}

// AnsweredBy returns the ids of the earlier messages that m's responses answer too.
func AnsweredBy(db *gorm.DB, m models.InboxMessage) (ids []string, err error) {
	if m.Follows == "" {
		return nil, nil
	}
	err = Thread(db, m).Where("answered_in = ?", m.ID).Pluck("id", &ids).Error
	return ids, err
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
	}
	if err := Thread(tx.DB, m).Where("answered_in = ?", id).Update("answered_in", "").Error; err != nil {
		return err
	}
	return Thread(tx.DB, m).Where("follows = ?", id).Update("follows", m.Follows).Error
}
