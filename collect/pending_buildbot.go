package collect

import (
	"context"
	"errors"

	"flakeboard/internal/config"
)

func (j *job) collectBuildbot(context.Context, config.Source) error {
	return errors.New("this source is not written yet")
}
