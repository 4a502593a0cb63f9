package collect

import (
	"context"
	"errors"

	"flakeboard/internal/config"
)

func (j *job) collectSample(context.Context, config.Source) error {
	return errors.New("this source is not written yet")
}
