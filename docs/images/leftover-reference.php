<?php

// Draws leftover-reference.svg: run `make pictures`.

declare(strict_types=1);

echo (static function (): string {
    $numbers = range(1, 3);
    $original = $numbers;
    foreach ($numbers as &$number) {
        $number *= $number;
    }
    $copy = $numbers;

    return ZvalScope\scope(4)->svg();
})();
