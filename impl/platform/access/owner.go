package access

import (
	"context"
	"fmt"
	"os"
	"slices"

	"gorm.io/gorm/clause"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// InstallOwner makes the token in the file at path the owner's, in place of any that this node had before, also
// under a former name. If a running node has that name, this one's folder is a copy of that one's, whose token stays.
// It writes a new one when the file is missing, or holds one that has been revoked.
func (t *Tokens) InstallOwner(ctx context.Context, path, node, formerNode string) error {
	token, err := t.ownerToken(ctx, path)
	if err != nil {
		return err
	}
	row := models.Token{Hash: hash(token), Principal: OwnerID, Node: node, Profiles: []string{}, Scopes: []string{}}
	return t.db.Write(ctx, func(tx *models.Tx) error {
		moveToNode := clause.OnConflict{
			Columns: []clause.Column{{Name: "hash"}}, DoUpdates: clause.AssignmentColumns([]string{"node"}),
		}
		if err := tx.Clauses(moveToNode).Create(&row).Error; err != nil {
			return err
		}
		tx.PublishToOthers(topicRevoked, OwnerID)
		ours := tx.Where("node = ?", node)
		if formerNode != "" {
			ours = ours.Or("node = ? AND NOT "+models.NodeIsAlive, formerNode)
		}
		return tx.Model(&models.Token{}).Where("principal = ? AND hash <> ?", OwnerID, row.Hash).Where(ours).
			Update("revoked", true).Error
	})
}

func (t *Tokens) ownerToken(ctx context.Context, path string) (string, error) {
	token, err := secret.File(path, newToken)
	if err != nil {
		return "", err
	}
	if !tokenShape.MatchString(token) {
		return "", fmt.Errorf("%s does not hold a token: delete it, and a new one is made at the next start", path)
	}
	var revoked int64
	err = t.db.Read(ctx).Model(&models.Token{}).Where("hash = ? AND revoked", hash(token)).Count(&revoked).Error
	if err != nil {
		return "", err
	}
	if revoked == 0 {
		return token, nil
	}
	if err := os.Remove(path); err != nil {
		return "", err
	}
	return secret.File(path, newToken)
}

// RevokeOwner ends the owner's token of one node. It refuses the caller's own, so that one always works.
func (t *Tokens) RevokeOwner(ctx context.Context, node string) error {
	return t.db.Write(ctx, func(tx *models.Tx) error {
		var ids []int64
		switch err := tx.Model(&models.Token{}).Where("principal = ? AND node = ?", OwnerID, node).Pluck("id", &ids).Error; {
		case err != nil:
			return err
		case len(ids) == 0:
			return problem.NotFound("node")
		case slices.Contains(ids, Caller(ctx).TokenID):
			return problem.Invalid("node: this request uses that node's token. " +
				"Use another node's, or delete its owner.token and restart it.")
		}
		tx.AfterCommit(func() {
			t.endGrants(func(_ string, s *Grant) bool { return slices.Contains(ids, s.Principal.TokenID) })
		})
		tx.PublishToOthers(topicRevoked, OwnerID)
		return tx.Model(&models.Token{}).Where("id IN ?", ids).Update("revoked", true).Error
	})
}
