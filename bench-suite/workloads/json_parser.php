<?php

// String scanning: a recursive-descent parser that reads one character at a time.

final class JsonReader
{
    private int $position = 0;

    public function __construct(private readonly string $text)
    {
    }

    public function value(): mixed
    {
        return match ($this->peek()) {
            '{' => $this->members(),
            '[' => $this->elements(),
            '"' => $this->string(),
            't' => $this->keyword('true', true),
            'f' => $this->keyword('false', false),
            'n' => $this->keyword('null', null),
            default => $this->number(),
        };
    }

    private function peek(): string
    {
        while (($char = $this->text[$this->position] ?? '') === ' ' || $char === "\n") {
            $this->position++;
        }
        return $char;
    }

    private function accept(string $char): bool
    {
        if ($this->peek() !== $char) {
            return false;
        }
        $this->position++;
        return true;
    }

    private function members(): array
    {
        $members = [];
        $this->accept('{');
        while (!$this->accept('}')) {
            $key = $this->string();
            $this->accept(':');
            $members[$key] = $this->value();
            $this->accept(',');
        }
        return $members;
    }

    private function elements(): array
    {
        $elements = [];
        $this->accept('[');
        while (!$this->accept(']')) {
            $elements[] = $this->value();
            $this->accept(',');
        }
        return $elements;
    }

    private function string(): string
    {
        $this->accept('"');
        $string = '';
        while (($char = $this->text[$this->position++]) !== '"') {
            $string .= $char === '\\' ? $this->text[$this->position++] : $char;
        }
        return $string;
    }

    private function keyword(string $word, ?bool $value): ?bool
    {
        $this->position += strlen($word);
        return $value;
    }

    private function number(): int|float
    {
        $start = $this->position;
        while (ctype_digit($char = $this->text[$this->position]) || $char === '.' || $char === '-') {
            $this->position++;
        }
        $digits = substr($this->text, $start, $this->position - $start);
        return str_contains($digits, '.') ? (float) $digits : (int) $digits;
    }
}

$scale = (float) ($argv[1] ?? 1);
$records = [];
for ($id = 0; $id < 100; $id++) {
    $records[] = '{"id": ' . $id . ', "name": "user \"' . $id . '\"", "active": ' . ($id % 3 ? 'true' : 'false')
        . ', "score": ' . $id . '.25, "tags": ["red", "green", null], "home": {"city": "Lisbon", "floor": -2}}';
}
$document = '[' . implode(",\n", $records) . ']';
$score = 0;
for ($round = 0; $round < 640 * $scale; $round++) {
    foreach ((new JsonReader($document))->value() as $user) {
        $score += $user['active'] ? $user['score'] : strlen($user['name']);
    }
}
echo "score $score\n";
