from django.contrib.auth.management.commands import changepassword

from games.management.stored import DatabaseCommand


class Command(DatabaseCommand, changepassword.Command):
    help = "Set a player's password, which revokes their tokens and their recovery code."
