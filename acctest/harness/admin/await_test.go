package admin

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAwaitStartsItsPeriodAgainAfterWork(t *testing.T) {
	const quietPeriod = 5 * time.Second
	synctest.Test(t, func(t *testing.T) {
		began, polls := time.Now(), 0
		since, err := Await(t.Context(), quietPeriod, func() ([]string, error) {
			if polls++; polls == 2 {
				return []string{"db"}, nil
			}
			return nil, nil
		})
		if err != nil || since.Sub(began) != 2*PollInterval || time.Since(since) < quietPeriod {
			t.Errorf("the period began after %v and lasted %v, with the error %v", since.Sub(began), time.Since(since), err)
		}
		_, err = Await(t.Context(), 0, func() ([]string, error) { return []string{"db", "web"}, nil })
		if err == nil || !strings.Contains(err.Error(), "waiting for db; web: ") {
			t.Errorf("work that never ends gave the error %v", err)
		}
	})
}
