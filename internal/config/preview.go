package config

import "yesman/internal/guard"

// PreviewSet returns the settings as Set would leave them, and saves nothing.
func PreviewSet(path, name, typed string) (Settings, error) {
	k, written, err := checkValue(name, typed, wholeApp)
	if err != nil {
		return Settings{}, err
	}
	return preview(path, func(doc document) ([]byte, error) { return doc.withValue(doc.outline.top, k.name, written), nil })
}

// PreviewRule returns the settings as SetRule would leave them, and saves nothing.
func PreviewRule(path string, rule guard.Rule, on bool) (Settings, error) {
	return preview(path, func(doc document) ([]byte, error) { return doc.withRuleSwitched(rule, on) })
}

func preview(path string, change func(document) ([]byte, error)) (Settings, error) {
	doc, err := takeReading(path).document(path)
	if err != nil {
		return Settings{}, err
	}
	text, err := change(doc)
	if err != nil {
		return Settings{}, err
	}
	return Parse(text)
}
