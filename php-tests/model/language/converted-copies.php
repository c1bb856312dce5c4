<?php

class Word
{
    public string $typed = '';

    public function __toString(): string
    {
        return str_repeat('w', 2);
    }

    public function __get($name)
    {
        return [1];
    }

    public function __set($name, $value)
    {
        echo count($value);
    }
}

$word = new Word();
echo strlen($word);
$bound = &$word->typed;
$bound = new Word();
$sum = $word->missing += [5 => 2];
