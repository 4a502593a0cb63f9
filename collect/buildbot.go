package collect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source/buildbot"
	"flakeboard/internal/text/plain"
)

// buildbotAccess is how a master is reached, and when. What is left out takes its usual value.
type buildbotAccess struct {
	transport        http.RoundTripper
	now              time.Time
	timeout, backoff time.Duration
}

// buildbotSource is one collection from one master.
type buildbotSource struct {
	*job
	source config.Source
	client *buildbot.Client
	// since and today are the starts of the oldest day that is wanted, and of the newest.
	since, today time.Time
	// marks are as the last collection left them.
	marks map[string]string
}

func (j *job) collectBuildbot(ctx context.Context, source config.Source) error {
	return j.collectBuildbotVia(ctx, source, buildbotAccess{now: time.Now()})
}

func (j *job) collectBuildbotVia(ctx context.Context, source config.Source, access buildbotAccess) error {
	client, err := connectBuildbot(ctx, source, access)
	if err != nil {
		return err
	}
	defer client.Close()
	today := buildbot.DayOf(access.now)
	s := buildbotSource{job: j, source: source, client: client, since: today.AddDate(0, 0, -source.Days), today: today}
	if s.marks, err = j.store.Marks(source.Name); err != nil {
		return err
	}
	builders, err := chooseBuilders(source, client.Builders())
	if err != nil {
		return err
	}
	listings, err := s.listAll(ctx, builders)
	if err != nil {
		return err
	}
	if err := s.putBuilders(ctx, listings); err != nil {
		return err
	}
	return s.withCommits(ctx, func() error { return s.fetchAll(ctx, listings) })
}

func connectBuildbot(ctx context.Context, source config.Source, access buildbotAccess) (*buildbot.Client, error) {
	token, login := strings.TrimSpace(os.Getenv(source.TokenEnv)), strings.TrimRight(os.Getenv(source.LoginEnv), "\r\n")
	if login != "" && !strings.Contains(login, ":") {
		return nil, fmt.Errorf("the variable %s must hold a user, a colon and the password", source.LoginEnv)
	}
	client, err := buildbot.Connect(ctx, buildbot.Options{
		URL: source.URL, Token: token, Login: login,
		Transport: access.transport, Timeout: access.timeout, Backoff: access.backoff,
	})
	if errors.Is(err, buildbot.ErrRefused) {
		return nil, fmt.Errorf("%w; put a valid token in the variable %s, or user:password in %s", err, source.TokenEnv, source.LoginEnv)
	}
	return client, err
}

func chooseBuilders(source config.Source, all []buildbot.Builder) ([]buildbot.Builder, error) {
	everyOne := len(source.Builders) == 0 && len(source.Tags) == 0
	var chosen []buildbot.Builder
	for _, b := range all {
		if (everyOne || source.Builders.Match(b.Name) || slices.ContainsFunc(b.Tags, source.Tags.Match)) && !source.Exclude.Match(b.Name) {
			chosen = append(chosen, b)
		}
	}
	if len(chosen) == 0 && len(all) > 0 {
		return nil, fmt.Errorf("the keys builders, tags and exclude choose none of the %s at %s, such as %q",
			plain.Count(len(all), "builder"), source.URL, all[0].Name)
	}
	return chosen, nil
}

// putBuilders stores the hints at the platform of each builder that has built lately.
func (s *buildbotSource) putBuilders(ctx context.Context, listings []*listing) error {
	hosts, err := s.client.Hosts(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		s.omitForNow("the workers' descriptions", err)
	}
	var builders []history.Builder
	for _, l := range listings {
		if len(l.builds) > 0 {
			builders = append(builders, history.Builder{Name: l.builder.Name, Tags: l.builder.Tags, Host: s.clean(hosts[l.builder.ID])})
		}
	}
	return s.store.PutBuilders(s.source.Name, builders)
}

// omitForNow lists what the server did not give this time.
func (s *buildbotSource) omitForNow(subject string, err error) {
	s.omit(history.Omission{Source: s.source.Name, Subject: subject, Reason: fmt.Sprintf("could not be fetched (%v); the next collection tries again", err)})
}
