package canon

import (
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/juju/charm/v12"
)

var errInnerSpace = errors.New("it cannot contain a space")

// Channel returns a charm channel with its risk spelled out: "14" gives "14/stable". It neither adds
// nor strips "latest/", because Charmhub resolves a bare risk on the charm's default track, which
// may be another one.
func Channel(text string) (string, error) {
	channel, err := parseChannel(text)
	return channel.String(), err
}

// ChannelEqual reports whether a and b name the same channel. An omitted track equals "latest", as it does in
// what Juju reports. In a configuration it means the charm's default track, which only Charmhub knows.
func ChannelEqual(a, b string) bool {
	return equalByFunc(parseChannel, func(x, y charm.Channel) bool {
		x.Track, y.Track = cmp.Or(x.Track, "latest"), cmp.Or(y.Track, "latest")
		return x == y
	}, a, b)
}

// ChannelTrack returns a channel's track, or "" if it names none or text does not parse.
func ChannelTrack(text string) string {
	channel, _ := parseChannel(text)
	return channel.Track
}

// ChannelRisk returns a channel's risk, such as "stable", or "" if text does not parse.
func ChannelRisk(text string) string {
	channel, _ := parseChannel(text)
	return string(channel.Risk)
}

func parseChannel(text string) (charm.Channel, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return charm.Channel{}, nil
	}
	channel, err := charm.ParseChannelNormalize(text)
	if strings.ContainsFunc(text, unicode.IsSpace) {
		err = errInnerSpace
	}
	if err != nil {
		return charm.Channel{}, invalid("channel", text, err, "14/stable")
	}
	return channel, nil
}
