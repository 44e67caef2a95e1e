// Package com calls Windows' COM and Runtime interfaces. It is empty on other systems.
package com
