<?php

// What the library holds while `__toString` and destructors run.

class Label implements Countable
{
    public function __construct(public string $text)
    {
    }

    public function __toString(): string
    {
        return $this->text;
    }

    public function count(): int
    {
        return 1;
    }

    public function __destruct()
    {
        echo $this->text;
    }
}

$labels = [new Label(str_repeat('b', 2)), str_repeat('c', 2), new Label(str_repeat('a', 2)), new Label('bb')];
$results = [implode(',', $labels), sprintf('%s %5s', ...$labels), in_array('aa', $labels)];
$results = [array_unique($labels), array_diff($labels, [str_repeat('a', 2), $labels[0]])];
unset($results);
sort($labels, SORT_STRING);
array_splice($labels, 0, 1);
array_shift($labels);
$replaced = array_replace([new Label('x')], [1]);
$nested = [[$replaced], 2];
echo array_sum($nested), count($labels[0]);
$pair = [new Label('z'), new Label('y')];
var_dump($pair);
sort($pair);
try {
    dechex($pair[0]->text);
} catch (TypeError $error) {
    echo $error->getMessage();
}
