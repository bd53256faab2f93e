#include <stdio.h>
#include <stdlib.h>

struct node {
    int key;
    int spare;
    double weight;
    struct node *next;
};

static struct node *build(int count) {
    struct node *head = NULL;
    for (int made = 0; made < count; made++) {
        struct node *fresh = malloc(sizeof *fresh);
        fresh->key = count - made;
        fresh->next = head;
        head = fresh;
    }
    return head;
}

static long total(const struct node *at) {
    long sum = 0;
    int seen = 0;
    while (at != NULL) {
        sum += at->key * at->key;
        seen++;
        at = at->next;
    }
    return sum;
}

static void release(struct node *head) {
    struct node *at = head, *next;
    while (at) {
        next = at->next;
        free(at);
        at = next;
    }
}

int main(void) {
    for (int count = 0; count < 20; count++) {
        struct node *list = build(count);
        printf("%ld\n", total(list));
        release(list);
    }
    return 0;
}
