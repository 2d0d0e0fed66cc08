class NSObject:
    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self


class NSData:
    @staticmethod
    def dataWithBytes_length_(content, length):
        return content[:length]
