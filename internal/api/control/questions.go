package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// answer sends replies only if they fit the questions, as an answer cannot be taken back.
func (s *Service) answer(ctx context.Context, id string, replies []agent.Reply) error {
	prompt, found := s.Engine.Status().FindPending(id)
	if !found {
		return ErrNoSuchPrompt
	}
	if err := checkReplies(prompt, replies); err != nil {
		return fmt.Errorf("%w; nothing was sent", err)
	}
	return s.Engine.Answer(ctx, id, agent.Answer{Accept: true, Replies: replies})
}

func checkReplies(prompt api.Pending, replies []agent.Reply) error {
	questions := prompt.Questions
	switch {
	case prompt.Kind != agent.KindQuestion:
		return errors.New("this prompt is not a question, so accept or reject it")
	case len(questions) == 0:
		return errors.New("this question can be answered only in " + wording.Agent(prompt.Agent))
	case len(replies) != len(questions):
		return fmt.Errorf("this prompt has %s, but got %s", text.Count(len(questions), "question"), text.Count(len(replies), "answer"))
	}
	for i, question := range questions {
		if err := checkReply(question, replies[i]); err != nil {
			name := "the question"
			if len(questions) > 1 {
				name = fmt.Sprintf("question %d", i+1)
			}
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

// checkReply words its error to follow the question's name.
func checkReply(question agent.Question, reply agent.Reply) error {
	switch {
	case len(reply.Options) == 0 && strings.TrimSpace(reply.Text) == "":
		return errors.New("needs an option or some text")
	case len(reply.Options) > 0 && len(question.Options) == 0:
		return errors.New("has no options, so answer it with text")
	case len(reply.Options) > 1 && !question.Multiple:
		return errors.New("takes only one option")
	}
	for i, option := range reply.Options {
		switch {
		case option < 1 || option > len(question.Options):
			return fmt.Errorf("has no option %d; choose from 1 to %d", option, len(question.Options))
		case slices.Contains(reply.Options[:i], option):
			return fmt.Errorf("got option %d twice", option)
		}
	}
	return nil
}
