package worker_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

func TestTheLimitsAreReadAgainSoonerNearTheirEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard, used, reads := worker.NewOverageGuard(worker.Settings{Profile: "p"}), 0.5, 0
		check := func() error {
			return guard.Check(t.Context(), worker.OverageCheck{
				Report: func(worker.Quota) {},
				Read: func(context.Context) (worker.AccountLimits, error) {
					reads++
					quota := worker.Quota{Windows: []worker.QuotaWindow{{Used: used}}}.Judged(true)
					return worker.AccountLimits{Quotas: []worker.Quota{quota}, HasCredit: true}, nil
				},
			})
		}
		require.NoError(t, check())
		time.Sleep(time.Minute)
		require.NoError(t, check())
		assert.Equal(t, 1, reads)

		used = 0.95
		time.Sleep(5 * time.Minute)
		require.NoError(t, check())
		used = 1
		time.Sleep(time.Minute)
		require.ErrorContains(t, check(), "allow_overage")
		used = 0
		require.NoError(t, check(), "a refusal is not remembered")
	})
}

func TestAModelThatIsBilledByUseIsPaidForOnce(t *testing.T) {
	t.Parallel()
	guard := worker.NewOverageGuard(worker.Settings{Profile: "p"})
	check := func(model string) error {
		return guard.Check(t.Context(), worker.OverageCheck{
			Model: model,
			Read: func(context.Context) (worker.AccountLimits, error) {
				return worker.AccountLimits{}, errors.ErrUnsupported
			},
		})
	}
	require.NoError(t, check("large"))
	guard.Note("large", worker.Quota{Overage: true})
	require.ErrorContains(t, check("large"), "by use")
	require.NoError(t, check("small"))
}
