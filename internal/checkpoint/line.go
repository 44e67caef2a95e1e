package checkpoint

import "context"

// lineLock ends the name of the lock that is held while a workspace's line of states grows.
const lineLock = "-line"

// joinLine keeps all others from adding to the line until leave is called. The caller holds the archive's lock.
func (s *saver) joinLine(ctx context.Context) (leave func(), err error) {
	return s.store.lock(ctx, s.key+lineLock, exclusive)
}

// extendLine appends a closed record, whose state after becomes the latest.
func (s *saver) extendLine(r *record) error {
	if err := s.append(r); err != nil {
		return err
	}
	return s.setHead(s.head().with(r.After))
}
