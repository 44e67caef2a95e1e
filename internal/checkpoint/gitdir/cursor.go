package gitdir

import "bytes"

// cursor reads one of git's binary files. Past the end it gives nothing, and is marked as broken.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.broken = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// number reads a big-endian number of so many bytes.
func (c *cursor) number(size int) (n int) {
	for _, b := range c.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

// varint reads git's own kind, in which each further byte adds one first.
func (c *cursor) varint() int {
	b := c.number(1)
	n := b & 0x7f
	for b&0x80 != 0 {
		b = c.number(1)
		n = (n+1)<<7 | b&0x7f
	}
	return n
}

// counted reads a text that follows its length.
func (c *cursor) counted() string { return string(c.take(c.varint())) }

// terminated reads a text that ends in a zero byte.
func (c *cursor) terminated() string {
	text := string(c.take(bytes.IndexByte(c.rest, 0)))
	c.take(1)
	return text
}

// prefix returns the first n bytes of the previous name, which a name may share.
func (c *cursor) prefix(previous string, n int) string {
	if n < 0 || n > len(previous) {
		c.rest, c.broken = nil, true
		return ""
	}
	return previous[:n]
}
