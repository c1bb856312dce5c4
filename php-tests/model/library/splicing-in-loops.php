<?php

foreach ([[1, 0, 1, [9]], [2, 1, 1, [9]], [2, 0, 1, [8, 9]], [3, 0, 3, [9]], [3, 0, 2, []]] as [$size, $offset, $length, $new]) {
    for ($pass = 0; $pass < $size; $pass++) {
        [$list, $seen] = [range(1, $size), 0];
        foreach ($list as &$item) {
            echo $item;
            if ($seen++ === $pass) {
                $removed = array_splice($list, $offset, $length, $new);
            }
        }
        unset($item);
    }
}
