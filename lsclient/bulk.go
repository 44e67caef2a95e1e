package lsclient

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// streamSteps reads steps one at a time from the body of the reply. A read runs
// to the end of the conversation, and its reply can be far larger than YesMan.
// each gets nil for a step that is too large or invalid.
func (c *connectConn) streamSteps(ctx context.Context, request *lspb.GetCascadeTrajectoryStepsRequest, each func(*lspb.Step)) error {
	body, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	client := c.client(stepDecoder{c, each}, lspb.LanguageServerService_GetCascadeTrajectorySteps_FullMethodName)
	if _, err := client.CallUnary(ctx, connect.NewRequest(&body)); err != nil {
		return asStatus(err)
	}
	return nil
}

// stepDecoder consumes a good reply, and leaves any other to the Connect client.
type stepDecoder struct {
	conn *connectConn
	each func(*lspb.Step)
}

func (d stepDecoder) Do(request *http.Request) (*http.Response, error) {
	response, err := d.conn.roundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "application/proto" {
		return response, err
	}
	body := response.Body
	defer body.Close()
	if err := decodeSteps(bufio.NewReaderSize(body, 16<<10), d.each); err != nil {
		return nil, err
	}
	response.Body = http.NoBody
	return response, nil
}

var errNoStep = errors.New("the reply holds something other than steps")

func decodeSteps(body *bufio.Reader, each func(*lspb.Step)) error {
	for first := true; ; first = false {
		tag, err := body.ReadByte()
		switch isStep := uint64(tag) == protowire.EncodeTag(1, protowire.BytesType); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !isStep && first && !protowire.Number(tag>>3).IsValid():
			return errNoStep
		case !isStep: // Fields come in order, so the rest is what a newer server has added.
			return nil
		}
		step := &lspb.Step{}
		err = protodelim.UnmarshalOptions{MaxSize: maxReplySize}.UnmarshalFrom(body, step)
		if oversized, is := errors.AsType[*protodelim.SizeTooLargeError](err); is {
			step = nil
			_, err = io.CopyN(io.Discard, body, int64(oversized.Size))
		} else if errors.Is(err, proto.Error) {
			step = nil
			err = nil
		}
		if err != nil {
			return err
		}
		each(step)
	}
}
